// What a command accepts, as plain data. The parser and shell completion both read it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace lowtide::tools {

struct Parameter {
  /// "--seed" or "-o,--out" for an option; a name without a dash, such as "FILE", for an argument.
  std::string names{};
  std::string value_name{};  ///< Empty for a flag or an argument.
  std::string help{};
  /// Called for each value given. Throws InputError to refuse one.
  std::function<void(const std::string&)> take{};
  std::vector<std::string> choices{};
  bool required = false;
  bool repeated = false;

  bool is_argument() const { return !names.starts_with('-'); }
  bool is_flag() const { return !is_argument() && value_name.empty(); }
};

/// Throws InputError unless all of `text` is a whole number within the bounds.
std::uint64_t parse_number(const std::string& text, std::uint64_t least, std::uint64_t most);

/// Each method binds a parameter to a variable, which must outlive the Syntax. A variable whose
/// parameter is not given keeps its value. Name a value FILE or DIR to have the shell complete it.
class Syntax {
 public:
  /// Required, unless the caller clears `required` in the result.
  Parameter& argument(std::string name, std::string& target, std::string help);
  /// One or more.
  Parameter& arguments(std::string name, std::vector<std::string>& target, std::string help);
  /// All that follows "--".
  void program_arguments(std::vector<std::string>& target) { program_arguments_ = &target; }

  Parameter& flag(std::string names, bool& target, std::string help);
  Parameter& text(std::string names, std::string value_name, std::string& target, std::string help);
  /// May be given many times.
  Parameter& texts(std::string names, std::string value_name, std::vector<std::string>& target,
                   std::string help);
  Parameter& option(std::string names, std::string value_name, std::string help,
                    std::function<void(const std::string&)> take);

  /// `Target` is an integer or an optional one.
  template <typename Target>
  Parameter& number(const std::string& names, Target& target, const std::string& help,
                    std::uint64_t least = 0,
                    std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) {
    using Value = typename decltype(std::optional(target))::value_type;
    most = std::min<std::uint64_t>(most, std::numeric_limits<Value>::max());
    return option(names, "N", help, [&target, least, most](const std::string& text) {
      target = static_cast<Value>(parse_number(text, least, most));
    });
  }

  /// `Target` is an enum or an optional one, and `choices` names its values in order.
  template <typename Target, typename Names>
  Parameter& choice(const std::string& names, Target& target, const Names& choices,
                    const std::string& help) {
    using Value = typename decltype(std::optional(target))::value_type;
    return one_of(names, {std::begin(choices), std::end(choices)}, help,
                  [&target](std::size_t index) { target = static_cast<Value>(index); });
  }
  /// Letter case does not matter.
  Parameter& one_of(std::string names, const std::vector<std::string>& choices, std::string help,
                    std::function<void(std::size_t)> take_index);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  std::vector<std::string>* program_arguments() const { return program_arguments_; }

 private:
  std::vector<Parameter> parameters_;
  std::vector<std::string>* program_arguments_ = nullptr;
};

}  // namespace lowtide::tools
