#include "lowtide/tools/sweep/failure_store.h"

#include <fmt/core.h>

#include "lowtide/tools/cli/detours.h"
#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/settings/toml.h"

namespace lowtide::tools {
namespace {

std::string short_digest(std::string_view text) {
  return fmt::format("{:08x}", keyed_draw(0, text) >> 32U);
}

/// A name that any file system takes, even one that ignores letter case.
std::string folder_name_of(const std::string& input) {
  constexpr std::size_t kLongest = 60;
  std::string name;
  for (const unsigned char c : input.substr(input.size() - std::min(input.size(), kLongest))) {
    if (c < 0x80 && (std::isalnum(c) != 0 || c == '_')) {
      name += static_cast<char>(c);
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  return name + (name.empty() || name.ends_with('-') ? "" : "-") + short_digest(input);
}

/// Of a feed it takes the name alone, as its path depends on the working folder.
std::string options_digest(const Subject& subject) {
  RunOptions options = subject.options;
  for (std::string& feed : options.feeds) feed.resize(feed.find('='));
  return short_digest(shell_command(options.words()) +
                      (subject.draw_drain ? " --drain -- " : " -- ") +
                      shell_command(subject.base.input.arguments));
}

StoredFailure read_failure(const std::string& path) {
  const TomlValue table = parse_toml(read_toml_text(path), path);
  const auto text = [&](std::string_view key) {
    const TomlValue* value = table.find(key);
    if (value == nullptr) throw InputError(fmt::format("it has no {}", key));
    return value->text;
  };
  const auto number = [&](std::string_view key) {
    return static_cast<std::int64_t>(parse_number(text(key), 0, kForever));
  };
  try {
    StoredFailure failure{.seed = static_cast<std::uint64_t>(number("seed")),
                          .name = text("failure"),
                          .options = text("options"),
                          .path = path};
    if (table.find("detours") != nullptr) failure.detours = parse_detours(text("detours"));
    if (table.find("drain-at-us") != nullptr) {
      failure.drain = {sim::Moment::Unit::kTime, number("drain-at-us")};
    } else if (table.find("drain-at-step") != nullptr) {
      failure.drain = {sim::Moment::Unit::kStep, number("drain-at-step")};
    }
    return failure;
  } catch (const InputError& error) {
    throw InputError(path + ": " + error.what());
  }
}

}  // namespace

FailureStore::FailureStore(const std::string& folder, const PlannedInput& input,
                           const Console& console)
    : folder_(std::filesystem::path(folder) / folder_name_of(input.name)),
      input_(input.name),
      options_(options_digest(input.subject)),
      console_(console) {
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, missing)) {
    if (entry.path().extension() != ".toml") continue;
    try {
      failures_.push_back(read_failure(entry.path()));
    } catch (const InputError& error) {
      console_.warn(fmt::format("lowtide: an earlier failure is not tried: {}", error.what()));
    }
  }
  std::ranges::sort(failures_, {},
                    [](const StoredFailure& each) { return std::tie(each.seed, each.path); });
}

bool FailureStore::forget(const StoredFailure& failure) const {
  if (failure.options != options_) return false;
  std::error_code error;
  const bool removed = std::filesystem::remove(failure.path, error);
  std::filesystem::remove(folder_, error);  // If it is empty.
  return removed;
}

void FailureStore::add(const StoredFailure& failure) const {
  std::string text = fmt::format(
      "# `lowtide sweep` tries this seed first, and deletes this file once it passes.\n"
      "input = {}\nfailure = {}\noptions = \"{}\"\nseed = {}\n",
      toml_string(input_), toml_string(failure.name), options_, failure.seed);
  if (!failure.detours.empty())
    text += fmt::format("detours = \"{}\"\n", detours_text(failure.detours));
  if (failure.drain) {
    const bool timed = failure.drain->unit == sim::Moment::Unit::kTime;
    text += fmt::format("drain-at-{} = {}\n", timed ? "us" : "step", failure.drain->value);
  }
  try {
    make_folder(folder_);
    write_output(folder_ / fmt::format("seed-{}-{}.toml", failure.seed, short_digest(text)), text,
                 {});
  } catch (const InputError& error) {
    console_.warn(
        fmt::format("lowtide: a failure is not kept for the next sweep: {}", error.what()));
  }
}

}  // namespace lowtide::tools
