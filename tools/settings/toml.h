// A TOML file as plain data. It keeps the TOML library, which is slow to compile, in one file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lowtide::tools {

struct TomlValue {
  enum class Type : std::uint8_t { kText, kInteger, kBoolean, kList, kTable, kOther };

  Type type = Type::kOther;
  std::string key{};   ///< As written, if it is in a table.
  std::string text{};  ///< Of a text, its content; of a number, boolean or date, its TOML.
  std::uint32_t line = 0;
  std::vector<TomlValue> children{};  ///< In the order of their lines.

  /// Letter case does not matter, and "_" is "-". Null if there is none.
  const TomlValue* find(std::string_view canonical_key) const;
};

/// Throws InputError.
std::string read_toml_text(const std::string& path);
/// Throws InputError with the path and the line.
TomlValue parse_toml(std::string_view text, const std::string& path);

/// In quotes, on one line.
std::string toml_string(std::string_view text);

}  // namespace lowtide::tools
