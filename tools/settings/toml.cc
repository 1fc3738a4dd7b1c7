#include "lowtide/tools/settings/toml.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/yaml/spelling.h"
#include "lowtide/tools/cli/json.h"

namespace lowtide::tools {
namespace {

TomlValue plain_value(const toml::node& node) {
  using Type = TomlValue::Type;
  TomlValue value{.line = node.source().begin.line};
  if (const toml::table* table = node.as_table()) {
    value.type = Type::kTable;
    for (const auto& [key, child] : *table) {
      value.children.push_back(plain_value(child));
      value.children.back().key = key.str();
    }
    std::ranges::stable_sort(value.children, {}, &TomlValue::line);
  } else if (const toml::array* list = node.as_array()) {
    value.type = Type::kList;
    for (const toml::node& child : *list) value.children.push_back(plain_value(child));
  } else if (const auto* text = node.as_string()) {
    value.type = Type::kText;
    value.text = text->get();
  } else if (const auto* integer = node.as_integer()) {
    value.type = Type::kInteger;
    value.text = std::to_string(integer->get());
  } else {
    value.type = node.is_boolean() ? Type::kBoolean : Type::kOther;
    std::ostringstream written;
    written << toml::toml_formatter(node);
    value.text = written.str();
  }
  return value;
}

}  // namespace

const TomlValue* TomlValue::find(std::string_view canonical_key) const {
  const auto found = std::ranges::find_if(children, [&](const TomlValue& child) {
    return scenarios::yaml::canonical(child.key) == canonical_key;
  });
  return found == children.end() ? nullptr : &*found;
}

std::string read_toml_text(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw InputError(path + ": it is a directory");
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
  std::ostringstream text;
  text << file.rdbuf();
  if (text.view().substr(0, 4).find('\0') != std::string_view::npos) {
    throw InputError(path + ":1: it is in UTF-16; save it as UTF-8");
  }
  return text.str();
}

TomlValue parse_toml(std::string_view text, const std::string& path) {
  try {
    return plain_value(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: it is not valid TOML: {}", path, error.source().begin.line,
                                 error.description()));
  }
}

std::string toml_string(std::string_view text) {
  std::string quoted = Json(text).dump();
  // JSON's escapes are TOML's too, but TOML needs one more.
  for (std::size_t at = 0; (at = quoted.find('\x7f', at)) != std::string::npos;) {
    quoted.replace(at, 1, "\\u007f");
  }
  return quoted;
}

}  // namespace lowtide::tools
