// Binds parameters to variables, and checks their values.
#include "lowtide/tools/cli/syntax.h"

#include <fmt/format.h>
#include <strings.h>

#include <charconv>

#include "lowtide/engine/events/errors.h"

namespace lowtide::tools {

std::uint64_t parse_number(const std::string& text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || value < least || value > most) {
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return value;
}

Parameter& Syntax::option(std::string names, std::string value_name, std::string help,
                          std::function<void(const std::string&)> take) {
  parameters_.push_back({.names = std::move(names),
                         .value_name = std::move(value_name),
                         .help = std::move(help),
                         .take = std::move(take)});
  return parameters_.back();
}

Parameter& Syntax::argument(std::string name, std::string& target, std::string help) {
  Parameter& parameter = text(std::move(name), "", target, std::move(help));
  parameter.required = true;
  return parameter;
}

Parameter& Syntax::arguments(std::string name, std::vector<std::string>& target, std::string help) {
  Parameter& parameter = texts(std::move(name), "", target, std::move(help));
  parameter.required = true;
  return parameter;
}

Parameter& Syntax::flag(std::string names, bool& target, std::string help) {
  return option(std::move(names), "", std::move(help),
                [&target](const std::string&) { target = true; });
}

Parameter& Syntax::text(std::string names, std::string value_name, std::string& target,
                        std::string help) {
  return option(std::move(names), std::move(value_name), std::move(help),
                [&target](const std::string& value) {
                  if (value.empty()) throw InputError("the value is empty");
                  target = value;
                });
}

Parameter& Syntax::texts(std::string names, std::string value_name,
                         std::vector<std::string>& target, std::string help) {
  Parameter& parameter = option(std::move(names), std::move(value_name), std::move(help),
                                [&target](const std::string& value) { target.push_back(value); });
  parameter.repeated = true;
  return parameter;
}

Parameter& Syntax::one_of(std::string names, const std::vector<std::string>& choices,
                          std::string help, std::function<void(std::size_t)> take_index) {
  auto take = [choices, take_index = std::move(take_index)](const std::string& value) {
    for (std::size_t index = 0; index < choices.size(); ++index) {
      if (strcasecmp(value.c_str(), choices[index].c_str()) == 0) return take_index(index);
    }
    throw InputError(fmt::format("'{}' is not one of {}", value, fmt::join(choices, ", ")));
  };
  Parameter& parameter = option(std::move(names), fmt::format("{}", fmt::join(choices, "|")),
                                std::move(help), std::move(take));
  parameter.choices = choices;
  return parameter;
}

}  // namespace lowtide::tools
