// Escaping for terminals, XML and shells.
#include "lowtide/tools/cli/escape.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace lowtide::tools {
namespace {

namespace utf = boost::locale::utf;

std::string hex_escaped(std::string_view text, bool (*keep)(utf::code_point)) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto* next = text.begin();
    const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
    if (point != utf::illegal && point != utf::incomplete && keep(point)) {
      result.append(text.begin(), next);
      text.remove_prefix(next - text.begin());
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    }
  }
  return result;
}

bool is_printable(utf::code_point point) {
  if (point == '\n' || point == '\t') return true;
  const bool control = point < 0x20 || (point >= 0x7f && point < 0xa0);
  return !control && point != 0xfffe && point != 0xffff;  // XML forbids the last two.
}

bool is_plain_in_shell(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         std::string_view("_-+=.,/:@%").find(c) != std::string_view::npos;
}

/// $'...' is the one form of quoting that can spell any byte in printable characters.
std::string dollar_quoted(std::string_view word) {
  std::string inner;
  for (const char c : word) {
    if (c == '\\' || c == '\'') inner += '\\';
    inner += c;
  }
  return "$'" + printable(inner) + "'";
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return hex_escaped(text, [](utf::code_point) { return true; });
}

std::string printable(std::string_view text) { return hex_escaped(text, is_printable); }

std::string xml_escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return result;
}

std::string shell_word(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain_in_shell)) return std::string(word);
  if (printable(word) != word) return dollar_quoted(word);
  std::string result = "'";
  for (const char c : word) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "'";
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string result;
  for (const std::string& word : words) {
    if (!result.empty()) result += ' ';
    result += shell_word(word);
  }
  return result;
}

}  // namespace lowtide::tools
