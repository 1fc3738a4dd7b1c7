// `lowtide init`: a first scenario to run and to edit.
#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "lowtide/scenarios/format/format.h"
#include "lowtide/scenarios/run/yaml_frontend.h"
#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

constexpr std::string_view kFirstScenario =
    R"(# Counts clicks by the minute, while a worker crashes.
#
# To see a hang found and explained, change `finishes` to false and run it again.
version: 1

# Each transform reads from the one above, unless it names an `input`.
pipeline:
  - name: Clicks
    kind: sequence
    count: 120      # Records, a second apart in event time.
    keys: 2
    every: 100ms    # Processing time from one to the next.
    finishes: true
  - {name: Minutes, kind: window, type: fixed, size: 1m}
  - {name: Count, kind: combine, op: count}
  - {name: Out, kind: sink}

cluster:
  workers: 3

faults:
  script:
    - {kind: crash, node: worker-1, at: 5s, for: 10s}

expect:
  records:
    Out:
      - {key: 0, value: 30}
      - {key: 1, value: 30}
      - {key: 0, value: 30}
      - {key: 1, value: 30}
)";

class InitCommand : public Subcommand {
 public:
  Help help() const override {
    return {"init",
            "Write a first scenario, or the JSON Schema of scenarios",
            {"lowtide init clicks.yaml", "lowtide init --schema"}};
  }

  void declare(Syntax& syntax) override {
    syntax.argument("FILE", path_, "A new file (default: scenario.yaml or scenario.schema.json)")
        .required = false;
    syntax.flag("--schema", schema_, "Write the schema, for an editor to check scenarios with");
  }

  ExitCode execute(Console& console, const Frontends& /*frontends*/) override {
    if (path_.empty()) path_ = schema_ ? "scenario.schema.json" : "scenario.yaml";
    if (!schema_ && !scenarios::yaml_frontend()->accepts(path_)) {
      throw InputError(fmt::format("{}: a scenario's name must end in .yaml", path_));
    }
    std::error_code ignored;
    if (std::filesystem::exists(path_, ignored) && !std::filesystem::is_other(path_, ignored)) {
      throw InputError(fmt::format("{}: it is there already; give another name", path_));
    }
    if (schema_) {
      const auto schema = nlohmann::ordered_json::parse(scenarios::scenario_schema());
      write_output(path_, schema.dump(1) + "\n", {});
      console.print(fmt::format("wrote {}\n", path_));
    } else {
      write_output(path_, kFirstScenario, {});
      console.print(fmt::format("wrote {0}. Next:\n  lowtide run {1}\n  lowtide sweep {1}\n", path_,
                                shell_word(path_)));
    }
    console.result(verdictless_json().set("file", path_));
    return ExitCode::kOk;
  }

 private:
  std::string path_;
  bool schema_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> init_command() { return std::make_unique<InitCommand>(); }

}  // namespace lowtide::tools
