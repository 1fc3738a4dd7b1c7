#include "lowtide/scenarios/yaml/duration.h"

#include <algorithm>
#include <array>

#include "lowtide/engine/events/errors.h"

namespace lowtide::scenarios {
namespace {

struct TimeUnit {
  Micros span_us;
  std::array<std::string_view, 5> names;
};

constexpr std::array<TimeUnit, 6> kTimeUnits = {{
    {kDay, {"d", "day", "days"}},
    {kHour, {"h", "hr", "hrs", "hour", "hours"}},
    {kMinute, {"m", "min", "mins", "minute", "minutes"}},
    {kSecond, {"s", "sec", "secs", "second", "seconds"}},
    {kMillisecond, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
    {1, {"us", "\u00b5s", "\u03bcs", "microsecond", "microseconds"}},
}};

constexpr std::string_view kDigits = "0123456789";

/// In lower case, with plain spaces for tabs and no-break spaces, and none at either end.
std::string plain_duration(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    plain.push_back(c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c);
    for (const std::string_view space : {"\t", "\u00a0", "\u202f"}) {
      if (plain.ends_with(space)) plain.replace(plain.size() - space.size(), space.size(), " ");
    }
  }
  plain.erase(plain.find_last_not_of(' ') + 1);
  return plain.erase(0, plain.find_first_not_of(' '));
}

class DurationParser {
 public:
  explicit DurationParser(std::string_view text)
      : text_(text), plain_(plain_duration(text)), rest_(plain_) {}

  Micros parse() {
    if (rest_ == "forever") return kForever;
    const bool negative = skip('-');
    if (!negative) skip('+');
    if (rest_ == "0") return 0;
    Micros total_us = 0;
    do {
      total_us = plus(total_us, term());
    } while (!rest_.empty());
    return negative ? -total_us : total_us;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError("bad duration '" + std::string(text_.substr(0, 60)) + "': " + cause);
  }

 private:
  /// One number and its unit. The arithmetic is in integers, so that every build agrees.
  Micros term() {
    const std::string_view whole = take(rest_.find_first_not_of(kDigits));
    const std::string_view fraction = skip('.') ? take(rest_.find_first_not_of(kDigits)) : "";
    if (whole.empty() && fraction.empty()) refuse("write a number and a unit, as in 5s or 1h30m");
    if (skip(',')) refuse("write a decimal point, as in 1.5s, and no thousands separator");
    const Micros unit_us = unit();
    Micros span_us = 0;
    for (const char digit : whole) {
      if (span_us > kForever / 10) refuse("it is too long");
      span_us = plus(span_us * 10, (digit - '0') * unit_us);
    }
    Micros fraction_us = 0;
    for (auto digit = fraction.rbegin(); digit != fraction.rend(); ++digit) {
      fraction_us += (*digit - '0') * unit_us;
      if (fraction_us % 10 != 0) refuse("it is finer than a microsecond");
      fraction_us /= 10;
    }
    return plus(span_us, fraction_us);
  }

  Micros unit() {
    take(rest_.find_first_not_of(' '));
    const std::string_view name = take(rest_.find_first_of("0123456789. "));
    take(rest_.find_first_not_of(' '));
    if (name.empty()) refuse("it needs a unit: us, ms, s, m, h or d");
    for (const TimeUnit& known : kTimeUnits) {
      if (std::ranges::find(known.names, name) != known.names.end()) return known.span_us;
    }
    refuse("the unit must be us, ms, s, m, h or d");
  }

  Micros plus(Micros a_us, Micros b_us) const {
    if (after(a_us, b_us) == kForever) refuse("it is too long");
    return a_us + b_us;
  }
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool skip(char c) { return rest_.starts_with(c) && !take(1).empty(); }

  std::string_view text_;
  std::string plain_;
  std::string_view rest_;
};

}  // namespace

Micros parse_signed_duration(std::string_view text) { return DurationParser(text).parse(); }

Micros parse_duration(std::string_view text) {
  DurationParser parser(text);
  const Micros span_us = parser.parse();
  if (span_us < 0) parser.refuse("it must not be negative");
  return span_us;
}

}  // namespace lowtide::scenarios
