#include "lowtide/scenarios/run/yaml_frontend.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <filesystem>
#include <utility>

#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/sources/text_file.h"
#include "lowtide/replay/files/output_file.h"
#include "lowtide/replay/format/recording_file.h"
#include "lowtide/scenarios/data/smaller.h"
#include "lowtide/scenarios/format/format.h"
#include "lowtide/scenarios/run/as_run.h"
#include "lowtide/scenarios/run/run.h"
#include "lowtide/scenarios/yaml/node.h"

namespace lowtide::scenarios {
namespace {

bool same_input(const replay::Input& a, const replay::Input& b) {
  return std::tie(a.text, a.path, a.directory, a.arguments) ==
         std::tie(b.text, b.path, b.directory, b.arguments);
}

/// A scenario with its text files read into it, so that runs need no file.
struct LoadedScenario {
  LoadedScenario(const replay::Input& from, bool writes_sinks)
      : input(from), scenario(read_scenario(from)) {
    for (Transform& transform : scenario.pipeline) {
      auto* file = std::get_if<kind::TextFile>(&transform.kind);
      if (file == nullptr || file->path.empty()) continue;
      at_line_of(transform, [file] { file->text = read_file(file->path); });
      files.push_back(
          {file->path, file->text.size(), XXH3_64bits(file->text.data(), file->text.size())});
      paths[transform.name] = std::exchange(file->path, "");
    }
    for (const Transform& transform : scenario.pipeline) {
      const auto* sink = std::get_if<kind::Sink>(&transform.kind);
      if (!writes_sinks || sink == nullptr || sink->path.empty()) continue;
      at_line_of(transform, [&] { replay::check_output(sink->path, inputs()); });
      const bool shared = std::ranges::any_of(
          outputs, [sink](const auto& other) { return other.second == sink->path; });
      at_line_of(transform, [&] {
        if (shared) throw InputError("another sink writes " + sink->path + " too");
      });
      outputs[transform.name] = sink->path;
    }
  }

  void at_line_of(const Transform& transform, const std::function<void()>& action) const {
    try {
      action();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", input.path, transform.line, error.what()));
    }
  }

  std::vector<std::string> inputs() const {
    std::vector<std::string> all = {std::filesystem::path(input.directory) / input.path};
    for (const replay::Fingerprint& file : files) all.push_back(file.path);
    return all;
  }

  void require_unchanged(const std::vector<replay::Fingerprint>& recorded) const {
    for (const replay::Fingerprint& then : recorded) {
      const auto now = std::ranges::find(files, then.path, &replay::Fingerprint::path);
      if (now != files.end() && (now->size != then.size || now->hash != then.hash)) {
        throw InputError(then.path + ": it has changed since the run was recorded");
      }
    }
  }

  /// Text that is too long to read in a scenario stays in its file.
  std::string write(Scenario variant) const {
    constexpr std::size_t kMostInlineBytes = 64 << 10;
    for (Transform& transform : variant.pipeline) {
      auto* file = std::get_if<kind::TextFile>(&transform.kind);
      if (file != nullptr && file->text.size() > kMostInlineBytes &&
          paths.contains(transform.name)) {
        *file = {.path = paths.at(transform.name)};
      }
    }
    return write_scenario(variant);
  }

  replay::Input input;
  Scenario scenario;
  std::vector<replay::Fingerprint> files;
  std::map<std::string, std::string> paths;    ///< By source.
  std::map<std::string, std::string> outputs;  ///< By sink.
};

std::string sink_file_text(std::vector<Record> records) {
  std::ranges::sort(records);
  std::string text;
  for (const Record& record : records) {
    text.append(record.key).append("\t").append(record.value).append("\n");
  }
  return text;
}

bool is_readable(const replay::Input& input) {
  try {
    read_scenario(input);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

class YamlFrontend final : public Frontend {
 public:
  std::string kind() const override { return "scenario"; }

  bool accepts(const std::string& path) const override {
    const std::string name = yaml::canonical(path);
    return name.ends_with(".yaml") || name.ends_with(".yml");
  }

  replay::RunSpec load(const std::string& path,
                       const std::vector<std::string>& arguments) override {
    replay::Input input{kind(), path, std::filesystem::current_path(),
                        read_file(path, yaml::kMostFileBytes), arguments};
    const LoadedScenario& loaded = last_.emplace(input, true);
    named_by_user_.push_back(input);
    replay::RunSpec spec = spec_of(loaded.scenario);
    input.files = loaded.files;
    spec.input = std::move(input);
    return spec;
  }

  void prepare(const replay::Input& input) override { loaded_for(input); }

  replay::Outcome run(const replay::RunSpec& spec, replay::TraceSink* sink) override {
    const LoadedScenario& loaded = loaded_for(spec.input);
    RecordsByName results;
    replay::Outcome outcome = run_scenario(loaded.scenario, spec, sink, &results);
    if (outcome.verdict == replay::Verdict::kOk && outcome.state != JobState::kCancelled) {
      for (const auto& [name, path] : loaded.outputs) {
        if (replay::format::is_recording(path)) {
          throw InputError(path + ": it is a recording, and cannot also take the records of " +
                           name);
        }
        replay::write_output(path, sink_file_text(std::move(results.at(name))), loaded.inputs());
      }
    }
    return outcome;
  }

  bool runs_may_fork() const override { return true; }

  std::vector<replay::Input> smaller(const replay::Input& input) override {
    const LoadedScenario& loaded = loaded_for(input);
    std::vector<replay::Input> inputs;
    for (Scenario& variant : smaller_scenarios(loaded.scenario)) {
      replay::Input cut{input.kind, input.path, input.directory, loaded.write(std::move(variant))};
      std::ranges::copy_if(input.files, std::back_inserter(cut.files), [&cut](const auto& file) {
        return cut.text.find(file.path) != std::string::npos;
      });
      if (is_readable(cut)) inputs.push_back(std::move(cut));
    }
    return inputs;
  }

  std::optional<std::uint64_t> count_records(const replay::Input& input) override {
    return scenarios::count_records(loaded_for(input).scenario);
  }

  std::optional<std::string> write_out(const replay::RunSpec& spec) override {
    if (spec.plan.start_us != 0) return std::nullopt;
    const LoadedScenario& loaded = loaded_for(spec.input);
    std::string text = loaded.write(as_run_by(spec, loaded.scenario));
    if (!is_readable({.text = text})) return std::nullopt;
    return text;
  }

 private:
  const LoadedScenario& loaded_for(const replay::Input& input) {
    const auto same = [&input](const replay::Input& other) { return same_input(input, other); };
    if (!last_ || !same(last_->input))
      last_.emplace(input, std::ranges::any_of(named_by_user_, same));
    last_->require_unchanged(input.files);
    return *last_;
  }

  std::optional<LoadedScenario> last_;
  /// Only these write their sinks' files. A recording may come from anyone, and name any path.
  std::vector<replay::Input> named_by_user_;
};

}  // namespace

std::unique_ptr<Frontend> yaml_frontend() { return std::make_unique<YamlFrontend>(); }

}  // namespace lowtide::scenarios
