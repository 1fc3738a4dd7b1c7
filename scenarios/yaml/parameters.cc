#include "lowtide/scenarios/yaml/parameters.h"

#include <fmt/format.h>

#include <map>
#include <optional>

namespace lowtide::scenarios::yaml {
namespace {

class Parameters {
 public:
  Parameters(const Node* declared, const Folders& folders) : folders_(folders) {
    if (declared == nullptr) return;
    line_ = declared->line;
    for (const Node& node : declared->as_map()) {
      Parameter parameter{.line = node.line};
      if (node.shape != Node::Shape::kNothing) parameter.value = node.as_text();
      if (!all_.emplace(canonical(node.key), parameter).second) {
        node.refuse("this key is given twice");
      }
    }
  }

  void take(const std::vector<std::string>& arguments) {
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
      if (!word->starts_with("--")) {
        throw Mistake{line_, "expected an argument such as --name VALUE, not " + in_quotes(*word)};
      }
      const std::size_t equals = word->find('=');
      Parameter& parameter = find(word->substr(0, equals).substr(2), line_);
      if (equals == std::string::npos && word + 1 == arguments.end()) {
        throw Mistake{parameter.line, "the argument " + in_quotes(*word) + " needs a value"};
      }
      parameter.value = equals == std::string::npos ? *++word : word->substr(equals + 1);
      parameter.given = true;
    }
  }

  void apply(Node& node) {
    node.folder = &folders_.of_scenario;
    if (!node.binary && node.text.find("${") != std::string::npos) node.text = expanded(node);
    for (Node& child : node.children) apply(child);
  }

 private:
  struct Parameter {
    std::optional<std::string> value{};
    int line = 1;
    bool given = false;
  };

  Parameter& find(const std::string& name, int line) {
    const auto found = all_.find(canonical(name));
    if (found != all_.end()) return found->second;
    std::vector<std::string_view> names;
    for (const auto& entry : all_) names.emplace_back(entry.first);
    throw Mistake{line,
                  "the scenario has no parameter " + in_quotes(name) + suggestion(name, names)};
  }

  std::string expanded(Node& node) {
    std::string result;
    for (std::string_view rest = node.text; !rest.empty();) {
      std::size_t used = 1;
      if (rest.starts_with("$${")) {
        result += "${";
        used = 3;
      } else if (rest.starts_with("${")) {
        used = rest.find('}') + 1;
        if (used == 0) node.refuse("'${' is never closed; write '$${' to mean it as text");
        result += value_of(std::string(rest.substr(2, used - 3)), node, result.empty());
      } else {
        result += rest.front();
      }
      rest.remove_prefix(used);
    }
    return result;
  }

  const std::string& value_of(const std::string& name, Node& user, bool leads) {
    const Parameter& parameter = find(name, user.line);
    if (!parameter.value) {
      user.refuse(
          fmt::format("the parameter {} has no default; give it after '--'", in_quotes(name)));
    }
    bytes_ += parameter.value->size();
    if (bytes_ > kMostExpandedBytes) {
      user.refuse(
          fmt::format("with its parameters expanded, the scenario is over the limit of {} MiB",
                      kMostExpandedBytes >> 20));
    }
    if (leads && parameter.given) user.folder = &folders_.of_arguments;
    return *parameter.value;
  }

  const Folders& folders_;
  std::map<std::string, Parameter> all_;
  int line_ = 1;
  std::size_t bytes_ = 0;
};

}  // namespace

void apply_parameters(Node& root, const std::vector<std::string>& arguments,
                      const Folders& folders) {
  Parameters parameters(root.find("parameters"), folders);
  parameters.take(arguments);
  for (Node& child : root.children) {
    if (canonical(child.key) != "parameters") parameters.apply(child);
  }
}

}  // namespace lowtide::scenarios::yaml
