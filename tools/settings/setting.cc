#include "lowtide/tools/settings/setting.h"

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/feeds/feed_file.h"
#include "lowtide/tools/settings/paths.h"

namespace lowtide::tools {
namespace {

/// The options that say when to drain are one choice, and so are those for a cancel.
std::string_view choice_of(const Setting& setting) {
  for (const std::string_view verb : {"--drain", "--cancel"}) {
    if (setting.option.starts_with(verb) && !setting.values.empty()) return verb;
  }
  return setting.option;
}

std::string value_in_folder(const Setting& setting, const Parameter& parameter,
                            const std::string& value, const std::filesystem::path& folder) {
  if (setting.option == "--classpath") return rebased_classpath(value, setting.folder, folder);
  if (setting.option == "--feed") {
    return setting.feed + "=" + rebased_path(value, setting.folder, folder);
  }
  const bool is_path = parameter.value_name == "FILE" || parameter.value_name == "DIR";
  return is_path ? rebased_path(value, setting.folder, folder) : value;
}

}  // namespace

std::string key_of_option(const std::string& option) {
  if (option == "--like") return "profile";
  if (option == "--feed") return "feeds";
  if (option == "--allow-host") return "allow-hosts";
  return option.substr(option.starts_with("--no-") ? 5 : 2);
}

bool has_option(const Settings& settings, std::string_view option) {
  return std::ranges::any_of(settings, [&](const Setting& setting) {
    return setting.option == option && !setting.values.empty();
  });
}

void drop_options(Settings& settings, const std::vector<std::string_view>& options) {
  std::erase_if(settings,
                [&](const Setting& each) { return std::ranges::count(options, each.option) != 0; });
}

Settings overridden(Settings lower, const Settings& upper) {
  const bool drew_drains = has_option(lower, "--drain");
  for (const Setting& setting : upper) {
    std::erase_if(lower, [&](const Setting& each) {
      return each.feed == setting.feed &&
             (each.option == setting.option || choice_of(each) == choice_of(setting));
    });
  }
  if (drew_drains && !has_option(lower, "--drain") && !has_option(upper, "--drain")) {
    drop_options(lower, {"--horizon"});
  }
  lower.insert(lower.end(), upper.begin(), upper.end());
  return lower;
}

void apply_settings(const Settings& settings, const Syntax& syntax,
                    const std::filesystem::path& folder) {
  for (const Setting& setting : settings) {
    const auto parameter =
        std::ranges::find(syntax.parameters(), setting.option, &Parameter::names);
    if (parameter == syntax.parameters().end()) continue;
    try {
      for (const std::string& value : setting.values) {
        parameter->take(value_in_folder(setting, *parameter, value, folder));
      }
    } catch (const InputError& error) {
      throw InputError((setting.place.empty() ? setting.option : setting.place) + ": " +
                       error.what());
    }
  }
}

void declare_as_settings(Syntax& syntax, const Syntax& checked, Settings& given) {
  for (const Parameter& parameter : checked.parameters()) {
    const auto take = [&parameter, &given](const std::string& value) {
      parameter.take(value);
      std::error_code gone;
      Setting setting{parameter.names, {value}, "", "", std::filesystem::current_path(gone)};
      if (parameter.names == "--feed") {
        const scenarios::FeedSource source = scenarios::FeedSource::parse(value);
        setting.feed = source.name;
        setting.values = {source.path};
      }
      given.push_back(std::move(setting));
    };
    Parameter& copy = syntax.option(parameter.names, parameter.value_name, parameter.help, take);
    copy.choices = parameter.choices;
    copy.repeated = parameter.repeated;
  }
}

}  // namespace lowtide::tools
