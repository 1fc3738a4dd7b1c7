#include "lowtide/replay/compare/element_sums.h"

#include <xxhash.h>

#include <charconv>
#include <cmath>
#include <cstring>

namespace lowtide::replay {
namespace {

std::uint64_t hash_of(std::string_view text, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// A number that is written with many digits is as exact as its type; a short one is exact.
double tolerance_of(double value, std::size_t characters) {
  constexpr double kOfDouble = 1e-12;
  constexpr double kOfFloat = 1e-6;
  const bool single = characters >= 8 && characters <= 11 && std::abs(value) < 1000;
  return single ? kOfFloat * std::abs(value) : kOfDouble * std::max(std::abs(value), 1000.0);
}

/// Fractions are also found within strings, for results are often formatted before they are kept.
void add_fractions(ElementSums& sums, std::string_view text) {
  if (text.find('.') == text.npos && text.find("e-") == text.npos) {
    sums.shapes += hash_of(text);
    return;
  }
  std::string shape;
  std::vector<std::pair<double, double>> fractions;
  for (std::size_t at = 0; at < text.size();) {
    const bool starts =
        is_digit(text[at]) || (text[at] == '-' && at + 1 < text.size() && is_digit(text[at + 1]));
    double value = 0;
    const char* end = starts ? std::from_chars(&text[at], text.end(), value).ptr : &text[at] + 1;
    const std::string_view word(&text[at], end);
    if (starts && (word.find('.') != word.npos || word.find("e-") != word.npos) && value < 1e300 &&
        value > -1e300) {
      fractions.emplace_back(value, tolerance_of(value, word.size()));
      shape += '#';
    } else {
      shape += word;
    }
    at += word.size();
  }
  const std::uint64_t hash = hash_of(shape);
  sums.shapes += hash;
  for (std::size_t place = 0; place < fractions.size(); ++place) {
    const double weight = 1 + static_cast<double>(hash_of("", hash + place) % 1024) / 1024;
    sums.fractions += weight * fractions[place].first;
    sums.tolerance += weight * fractions[place].second;
  }
}

/// A coder of floats makes 3.0 of 3, so fusion alone decides which of them a step is given.
std::string with_whole_numbers(std::string_view text) {
  std::string result(text);
  for (std::size_t at = 0; (at = result.find(".0", at + 1)) != result.npos;) {
    if (is_digit(result[at - 1]) && !is_digit(result[at + 2])) result.erase(at, 2);
  }
  return result;
}

std::uint64_t hash_words(std::string_view text) {
  const auto parts_words = [](char c) { return std::strchr(" ,;|\\'\"()[]{}:=", c) != nullptr; };
  std::uint64_t sum = 0;
  for (const char* start = text.begin(); start != text.end();) {
    const char* end = std::find_if(start, text.end(), parts_words);
    if (end != start) sum += hash_of({start, end});
    const bool escape = end != text.end() && *end == '\\';  // Such as a tab's.
    start = end + std::min<std::ptrdiff_t>(escape ? 2 : 1, text.end() - end);
  }
  return hash_of("", sum);
}

/// The position of the quote that closes the one at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  while (++at < text.size() && text[at] != quote) at += text[at] == '\\' ? 1 : 0;
  return at;
}

/// The items of the outermost lists, each with the text before its list, such as a key. A batch
/// that is cut in two gives the same sum.
std::uint64_t sum_items(std::string_view text) {
  std::uint64_t sum = 0;
  std::uint64_t context = 0;
  std::size_t depth = 0;
  std::size_t start = 0;
  bool listed = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\'' || c == '"') {
      at = end_of_string(text, at);
    } else if (depth == 0) {
      if (c != '[') continue;
      context = hash_of(text.substr(start, at - start), context);
      depth = 1;
      listed = true;
      start = at + 1;
    } else if (depth == 1 && (c == ',' || c == ']')) {
      if (at > start) sum += hash_of(text.substr(start, at - start), context);
      start = std::min(at + (c == ',' ? 2 : 1), text.size());
      depth = c == ']' ? 0 : 1;
    } else if (std::string_view("[({").find(c) != text.npos) {
      ++depth;
    } else if (depth > 1 && std::string_view("])}").find(c) != text.npos) {
      --depth;
    }
  }
  // What follows the last list may be a result in itself, and so belongs to each element.
  const std::string_view rest = text.substr(start);
  const bool only_closes = listed && rest.find_first_not_of(",)}") == rest.npos;
  return only_closes ? sum : sum + hash_of(rest, context);
}

}  // namespace

void add_element(ElementSums& sums, std::string_view text, Timestamp timestamp) {
  ++sums.count;
  const std::string whole = with_whole_numbers(text);
  sums.exact += hash_of(whole);
  sums.stamped += hash_of(whole, static_cast<std::uint64_t>(timestamp));
  sums.words += hash_words(whole);
  sums.items += sum_items(whole);
  add_fractions(sums, text);
}

std::uint64_t hash_element(std::string_view text, const Window& window) {
  const auto bounds = static_cast<std::uint64_t>(window.start) * 0x9e3779b97f4a7c15U +
                      static_cast<std::uint64_t>(window.last);
  return hash_of(text, hash_of(window.tag, bounds));
}

Likeness likeness(const ElementSums& a, const ElementSums& b) {
  if (a.count == b.count && a.exact == b.exact) {
    return a.stamped == b.stamped ? Likeness::kSame : Likeness::kOtherTimestamps;
  }
  if (a.count == b.count && a.shapes == b.shapes &&
      std::abs(a.fractions - b.fractions) <= a.tolerance + b.tolerance) {
    return Likeness::kRounded;
  }
  if (a.count == b.count && a.words == b.words) return Likeness::kReordered;
  return a.items == b.items ? Likeness::kRegrouped : Likeness::kDifferent;
}

}  // namespace lowtide::replay
