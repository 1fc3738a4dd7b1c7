#include "lowtide/replay/text/values.h"

#include <fmt/format.h>

#include <array>
#include <boost/locale/utf.hpp>
#include <chrono>

namespace lowtide::replay {
namespace {

constexpr Millis kDayMs = kDay / kMillisecond;
constexpr Timestamp kYear1 = -62135596800000;
constexpr Timestamp kYear10000 = 253402300800000;

/// `count / unit`, where `unit` has `places` zeros, without trailing zeros.
std::string decimal_text(std::uint64_t count, std::uint64_t unit, int places) {
  if (count % unit == 0) return std::to_string(count / unit);
  std::string text = fmt::format("{}.{:0{}}", count / unit, count % unit, places);
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

std::string calendar_text(Timestamp time) {
  namespace chrono = std::chrono;
  const chrono::sys_time<chrono::milliseconds> moment{chrono::milliseconds{time}};
  const auto midnight = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date{midnight};
  const Millis ms = (moment - midnight).count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     ms / 3600000, ms / 60000 % 60, ms / 1000 % 60,
                     ms % 1000 == 0 ? "" : fmt::format(".{:03}", ms % 1000));
}

/// The length of the visible UTF-8 character that `bytes` begins with, or 0.
std::size_t visible_character_length(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  const auto* end = bytes.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(end, bytes.end());
  if (code == utf::illegal || code == utf::incomplete) return 0;
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool noncharacter = (code & 0xfffeU) == 0xfffe;
  return control || noncharacter ? 0 : static_cast<std::size_t>(end - bytes.begin());
}

std::string escaped_byte(char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\t') return "\\t";
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
}

}  // namespace

std::string format_duration(Micros span_us) {
  if (span_us == kForever) return "forever";
  if (span_us == 0) return "0s";
  std::string text = span_us < 0 ? "-" : "";
  auto rest_us = static_cast<std::uint64_t>(span_us);
  if (span_us < 0) rest_us = 0 - rest_us;
  if (rest_us < std::uint64_t{kMillisecond}) return fmt::format("{}{}us", text, rest_us);
  if (rest_us < std::uint64_t{kSecond}) return text + decimal_text(rest_us, kMillisecond, 3) + "ms";
  constexpr std::array<std::pair<std::uint64_t, char>, 3> kUnits = {
      {{kDay, 'd'}, {kHour, 'h'}, {kMinute, 'm'}}};
  for (const auto& [unit_us, letter] : kUnits) {
    if (rest_us >= unit_us) text += std::to_string(rest_us / unit_us) + letter;
    rest_us %= unit_us;
  }
  return rest_us == 0 ? text : text + decimal_text(rest_us, kSecond, 6) + "s";
}

std::string format_timestamp(Timestamp time) {
  if (time == kMinusInfinity) return "-inf";
  if (time == kPlusInfinity) return "+inf";
  if (time == kGlobalWindowEnd) return "end-of-global-window";
  if (time > -365 * kDayMs && time < 365 * kDayMs) return format_duration(time * kMillisecond);
  if (time >= kYear1 && time < kYear10000) return calendar_text(time);
  return fmt::format("{}ms", time);
}

std::string format_window(const Window& window) {
  const std::string tag = window.tag.empty() ? "" : " " + printable(window.tag, 20);
  if (window.is_global()) return "global" + tag;
  return fmt::format("[{}, {}){}", format_timestamp(window.start),
                     format_timestamp(shifted(window.last, 1)), tag);
}

std::string format_node(NodeId node) {
  if (node == kNoNode) return "outside";
  return node == kCoordinator ? "coordinator" : fmt::format("worker {}", node);
}

std::string format_digest(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

std::string format_count(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view bytes, std::size_t limit) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  if (bytes.size() <= limit && std::ranges::all_of(bytes, is_plain)) return std::string(bytes);
  std::string text;
  for (std::size_t shown = 0; !bytes.empty() && shown < limit; ++shown) {
    const std::size_t length = visible_character_length(bytes);
    text += length == 0 ? escaped_byte(bytes[0]) : std::string(bytes.substr(0, length));
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return bytes.empty() ? text : text + "...";
}

}  // namespace lowtide::replay
