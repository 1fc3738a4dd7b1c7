// From TOML to a Project. Keys and their types follow from the options of `lowtide sweep`.
#include "lowtide/tools/settings/project.h"

#include <fmt/format.h>
#include <glob.h>

#include <map>

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/yaml/spelling.h"
#include "lowtide/tools/settings/paths.h"
#include "lowtide/tools/settings/toml.h"

namespace lowtide::tools {
namespace {

using scenarios::yaml::canonical;
using scenarios::yaml::in_quotes;
using TomlType = TomlValue::Type;

const Parameter* parameter_of_key(const Syntax& syntax, const std::string& key) {
  const auto found = std::ranges::find_if(syntax.parameters(), [&](const Parameter& each) {
    return key_of_option(each.names) == key || each.names == "--" + key;
  });
  return found == syntax.parameters().end() ? nullptr : &*found;
}

std::string described(const TomlValue& value) {
  if (value.type == TomlType::kList) return "a list";
  if (value.type == TomlType::kTable) return "a table";
  return value.type == TomlType::kText ? "the text " + in_quotes(value.text) : value.text;
}

/// One value may stand for a list of one.
std::vector<TomlValue> items_of(const TomlValue& value) {
  std::vector<TomlValue> items =
      value.type == TomlType::kList ? value.children : std::vector{value};
  for (TomlValue& item : items) item.key = value.key;
  return items;
}

/// A pattern that matches nothing stands for itself.
std::vector<std::string> inputs_matching(const std::string& pattern,
                                         const std::filesystem::path& folder) {
  if (file_of_input(pattern) != pattern || pattern.find_first_of("*?") == std::string::npos) {
    return {pattern};
  }
  std::string start;
  for (const char c : pattern.starts_with('/') ? "" : folder.string() + "/") {
    start += c == '/' ? std::string("/") : std::string{'\\', c};
  }
  glob_t found{};
  std::vector<std::string> paths = {pattern};
  if (glob((start + pattern).c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  std::ranges::sort(paths);
  return paths;
}

class ProjectReader {
 public:
  ProjectReader(const std::string& path, const SettingsSyntax& syntax)
      : syntax_(syntax),
        absolute_(std::filesystem::absolute(path).lexically_normal()),
        project_{.file = path, .folder = absolute_.parent_path()} {}

  Project read() && {
    const TomlValue root = parse_toml(read_toml_text(project_.file), project_.file);
    for (const TomlValue& value : entries_of(own_table(root))) {
      const std::string key = canonical(value.key);
      if (key == "inputs") {
        for (const TomlValue& item : items_of(value)) add_inputs(item);
      } else if (key == "accept") {
        add_acceptances(value, project_.accepted);
      } else if (!add_setting(value, syntax_.of_sweep, project_.settings) &&
                 !add_setting(value, syntax_.of_input, project_.settings)) {
        refuse_key(value, {"inputs", "accept", "arguments"},
                   {&syntax_.of_sweep, &syntax_.of_input});
      }
    }
    return std::move(project_);
  }

 private:
  std::string place_of(const TomlValue& value) const {
    return fmt::format("{}:{}: {}", project_.file, value.line, value.key);
  }

  [[noreturn]] void refuse(const TomlValue& value, const std::string& cause) const {
    throw InputError(place_of(value) + ": " + cause);
  }

  const TomlValue& typed(const TomlValue& value, TomlType type, std::string_view wanted) const {
    if (value.type != type)
      refuse(value, fmt::format("expected {}, not {}", wanted, described(value)));
    return value;
  }

  const std::string& text_of(const TomlValue& value) const {
    const std::string& text = typed(value, TomlType::kText, "text in quotes").text;
    if (text.find('\0') != std::string::npos) refuse(value, "it holds a null character");
    return text;
  }

  bool truth_of(const TomlValue& value) const {
    return typed(value, TomlType::kBoolean, "true or false").text == "true";
  }

  const TomlValue& own_table(const TomlValue& root) {
    const bool shared = canonical(absolute_.filename().string()) == "pyproject.toml";
    const TomlValue* tool = root.find("tool");
    const TomlValue* table = tool == nullptr ? nullptr : tool->find("lowtide");
    if (table == nullptr && shared) throw InputError(project_.file + ": it has no [tool.lowtide]");
    if (table == nullptr) return root;
    for (const TomlValue& other : shared ? tool->children : root.children) {
      if (shared ? &other != table && canonical(other.key) == "lowtide" : &other != tool) {
        refuse(other, "it is outside [tool." + table->key + "], which holds the other settings");
      }
    }
    project_.table_prefix = tool->key + "." + table->key + ".";
    return *table;
  }

  const std::vector<TomlValue>& entries_of(const TomlValue& table) const {
    for (const TomlValue& value : typed(table, TomlType::kTable, "a table").children) {
      const TomlValue* first = table.find(canonical(value.key));
      if (first != &value) refuse(value, fmt::format("line {} has set it already", first->line));
    }
    return table.children;
  }

  [[noreturn]] void refuse_key(const TomlValue& value, std::vector<std::string> keys,
                               const std::vector<const Syntax*>& syntaxes) const {
    static const std::map<std::string, std::string> synonyms = {
        {"args", "arguments"}, {"argv", "arguments"}, {"runner", "profile"}, {"accepted", "accept"},
        {"ignore", "accept"},  {"file", "path"},      {"seed", "seeds"},     {"why", "reason"}};
    const std::string key = canonical(value.key);
    if (parameter_of_key(syntax_.of_sweep, key) != nullptr || key == "inputs" ||
        parameter_of_key(syntax_.of_input, key) != nullptr || key == "arguments") {
      refuse(value, "it cannot be set in this table; move it above the first [[...]] line");
    }
    if (key == "shard" || key == "resume" || key == "dask" || key == "json") {
      refuse(value, "it is only a flag: give --" + key);
    }
    for (const Syntax* syntax : syntaxes) {
      for (const Parameter& each : syntax->parameters()) keys.push_back(key_of_option(each.names));
    }
    const auto synonym = synonyms.find(key);
    const std::string hint = scenarios::yaml::suggestion(
        synonym == synonyms.end() ? key : synonym->second, {keys.begin(), keys.end()});
    refuse(value, "there is no such setting" +
                      (hint.empty() ? "; most options of `lowtide sweep --help` are one" : hint));
  }

  /// False if the syntax has no such option.
  bool add_setting(const TomlValue& value, const Syntax& syntax, Settings& settings) const {
    const std::string key = canonical(value.key);
    const Parameter* parameter = parameter_of_key(syntax, key);
    if (parameter == nullptr && key != "arguments") return false;
    Setting setting{.option = parameter == nullptr ? kArgumentsOption : parameter->names,
                    .place = place_of(value),
                    .folder = project_.folder};
    if (std::ranges::count(settings, setting.option, &Setting::option) != 0) {
      refuse(value, "it is set already, under its other name");
    }
    if (setting.option == "--feed") {
      add_feeds(value, setting, settings);
    } else {
      setting.values = parameter == nullptr ? arguments_of(value) : values_of(value, *parameter);
      settings.push_back(std::move(setting));
    }
    return true;
  }

  std::vector<std::string> arguments_of(const TomlValue& list) const {
    std::vector<std::string> words;
    for (const TomlValue& item :
         items_of(typed(list, TomlType::kList, R"(a list, such as ["--input", "in.txt"])"))) {
      words.push_back(item.type == TomlType::kInteger ? item.text : text_of(item));
    }
    return words;
  }

  std::vector<std::string> values_of(const TomlValue& value, const Parameter& parameter) const {
    if (parameter.is_flag()) {
      const bool inverted = parameter.names == "--no-" + canonical(value.key);
      return std::vector<std::string>(truth_of(value) != inverted ? 1 : 0);
    }
    if (parameter.value_name == "N")
      return {typed(value, TomlType::kInteger, "a whole number").text};
    if (parameter.value_name == "TIME") {
      return {typed(value, TomlType::kText, R"(a time in quotes, such as "10m")").text};
    }
    if (parameter.names == "--failures" && value.type == TomlType::kBoolean && !truth_of(value)) {
      return {};
    }
    if (!parameter.repeated && parameter.names != "--classpath") return {text_of(value)};
    std::vector<std::string> texts;
    for (const TomlValue& item : items_of(value)) texts.push_back(text_of(item));
    if (parameter.repeated || texts.empty()) return texts;
    return {fmt::format("{}", fmt::join(texts, ":"))};
  }

  void add_feeds(const TomlValue& table, Setting setting, Settings& settings) const {
    for (const TomlValue& feed :
         typed(table, TomlType::kTable, R"(a table, such as {orders = "orders.txt"})").children) {
      if (feed.type == TomlType::kTable) refuse(feed, "put a name that has a dot in quotes");
      if (feed.key.empty() || text_of(feed).empty()) refuse(feed, "a feed needs a name and a file");
      setting.feed = feed.key;
      setting.values = {feed.text};
      setting.place = place_of(feed);
      settings.push_back(setting);
    }
  }

  std::string input_of(const TomlValue& value) const {
    if (text_of(value).empty()) refuse(value, "it is empty");
    return canonical(value.key) == "module" ? "-m " + value.text : value.text;
  }

  void add_inputs(const TomlValue& item) {
    ListedInput input;
    const bool is_table = item.type == TomlType::kTable;
    const TomlValue* path = is_table ? nullptr : &item;
    if (!is_table) typed(item, TomlType::kText, "a path in quotes, or a table");
    for (const TomlValue& value : is_table ? entries_of(item) : item.children) {
      const std::string key = canonical(value.key);
      if (key == "path" || key == "module" || key == "class") {
        if (path != nullptr) refuse(value, "this input has a " + path->key + " already");
        path = &value;
      } else if (key == "accept") {
        add_acceptances(value, input.accepted);
      } else if (!add_setting(value, syntax_.of_input, input.settings)) {
        refuse_key(value, {"path", "module", "class", "accept", "arguments"}, {&syntax_.of_input});
      }
    }
    if (path == nullptr) refuse(item, "an input needs a path, a module or a class");
    input.place = place_of(*path);
    for (const std::string& match : inputs_matching(input_of(*path), project_.folder)) {
      input.name = input_name(match, project_.folder, project_.folder);
      project_.inputs.push_back(input);
    }
  }

  void add_acceptances(const TomlValue& list, std::vector<Acceptance>& accepted) const {
    for (const TomlValue& table : items_of(list)) accepted.push_back(acceptance_of(table));
  }

  Acceptance acceptance_of(const TomlValue& table) const {
    Acceptance accepted{.file = absolute_, .line = table.line};
    typed(table, TomlType::kTable, "a table with a transform, a cause and a reason");
    for (const TomlValue& value : entries_of(table)) {
      const std::string key = canonical(value.key);
      if (key == "transform") {
        accepted.transform = text_of(value);
      } else if (key == "cause") {
        accepted.cause = canonical(text_of(value));
      } else if (key == "reason") {
        accepted.reason = text_of(value);
      } else if (key == "fails-assertion") {
        accepted.fails_assertion = truth_of(value);
      } else if (key == "input") {
        accepted.input = input_name(input_of(value), project_.folder, project_.folder);
      } else {
        refuse_key(value, {"transform", "cause", "reason", "input", "fails-assertion"}, {});
      }
    }
    if (table.find("transform") == nullptr) refuse(table, "it needs a transform");
    if (accepted.cause.empty()) refuse(table, "it needs a cause");
    if (accepted.reason.find_first_not_of(" \t\r\n") == std::string::npos) {
      refuse(table, "it needs a reason: say why the finding can stay");
    }
    return accepted;
  }

  const SettingsSyntax& syntax_;
  std::filesystem::path absolute_;
  Project project_;
};

}  // namespace

Project read_project(const std::string& path, const SettingsSyntax& syntax) {
  return ProjectReader(path, syntax).read();
}

}  // namespace lowtide::tools
