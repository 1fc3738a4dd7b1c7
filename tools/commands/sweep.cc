// `lowtide sweep`: many seeds of each input, with faults.
#include "lowtide/tools/sweep/sweep.h"

#include <filesystem>
#include <fstream>

#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

constexpr std::uint64_t kDefaultSeeds = 100;
constexpr std::uint64_t kMostSeeds = std::uint64_t{1} << 52;  // Exact in any reader of JSON.
constexpr std::uint32_t kMostJobs = 1000;

class SweepCommand : public Subcommand {
 public:
  Help help() const override {
    return {"sweep",
            "Run many seeds with faults, and group the failures by cause",
            {"lowtide sweep wordcount.yaml --seeds 1000",
             "lowtide sweep job.py --drain --seeds 200 -- --output {run_dir}/counts",
             "lowtide sweep *.yaml --time-budget 10m --shard 2/8 --junit sweep.xml"}};
  }

  void declare(Syntax& syntax) override {
    declare_inputs(syntax, paths_, true);
    syntax.program_arguments(arguments_);
    syntax.number("--seeds", seeds_,
                  "How many seeds of each input (100, or all that fit the time budget)", 1,
                  kMostSeeds);
    syntax.number("--first-seed", first_seed_, "Where the seeds start (0)", 0, kMostSeeds);
    syntax.flag("--drain", drain_, "Drain each run, at a moment drawn from its seed");
    syntax.option(
        "--horizon", "TIME",
        "How far into a job that does not end --drain reaches (6h, if that is not too costly)",
        [this](const std::string& text) { horizon_us_ = parse_positive_duration(text); });
    syntax.number("--jobs", settings_.jobs, "How many runs at a time (one for each core)", 1,
                  kMostJobs);
    syntax.text("--out", "DIR", settings_.folder,
                "Where report.json, report.html and the recordings go (lowtide-out)");
    syntax.text("--junit", "FILE", junit_, "Write the report as JUnit XML too");
    syntax.flag("--keep-going", keep_going_, "Do not stop at an input's third failure");
    syntax.flag("--no-shrink", no_shrink_, "Do not shrink an input's first wrong result");
    syntax.option("--time-budget", "TIME", "Stop running seeds after this much real time",
                  [this](const std::string& text) {
                    settings_.time_budget_us = parse_positive_duration(text);
                  });
    syntax.option("--shard", "I/N", "Run the I-th of N shares of the seeds, for `lowtide merge`",
                  [this](const std::string& text) { take_shard(text); });
    syntax.flag("--resume", settings_.resume, "Go on from the report in the --out folder");
    syntax.text("--dask", "ADDRESS", settings_.dask_address,
                "Run the seeds on this Dask scheduler's workers");
    syntax.flag("--verbose", verbose_, kVerboseHelp);
    options_.declare_shared(syntax);
  }

  ExitCode execute(Console& console, const Frontends& frontends) override {
    if (drain_ && options_.drain)
      throw InputError("--drain draws the moment, so it cannot be given too");
    if (horizon_us_ && !drain_)
      throw InputError("--horizon says how far --drain reaches, so give that too");
    std::vector<scenarios::Frontend*> chosen;
    for (const std::string& path : some_inputs(paths_)) chosen.push_back(&frontends.for_path(path));
    std::vector<Subject> subjects;
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      for (replay::RunSpec& spec : options_.load(*chosen[i], paths_[i], arguments_)) {
        subjects.push_back({chosen[i], std::move(spec), options_, drain_, horizon_us_});
      }
    }
    if (!options_.sinks.empty() && subjects.size() > 1)
      throw InputError("--sinks takes the rows of one input, and there are several");
    settings_.seeds = seeds_of_shard();
    settings_.shrink = !no_shrink_;
    if (keep_going_) settings_.most_failures = kMostSeeds;
    const std::vector<std::string> inputs = files_of(subjects);
    make_folder(settings_.folder);
    if (!junit_.empty()) check_junit(subjects, inputs);
    return present_report(sweep(subjects, settings_, console), console, verbose_, junit_, inputs);
  }

 private:
  void check_junit(const std::vector<Subject>& subjects,
                   const std::vector<std::string>& inputs) const {
    check_output(junit_, inputs);
    if (same_file(junit_, settings_.folder + "/report.json") ||
        same_file(junit_, settings_.folder + "/report.html")) {
      throw InputError(junit_ + ": the sweep's own report goes there");
    }
    // Nothing tells which files a program reads.
    const auto is_program = [](const Subject& each) { return each.base.input.hosted; };
    std::error_code missing;
    std::string start;
    if (std::ranges::any_of(subjects, is_program) &&
        std::filesystem::is_regular_file(junit_, missing) &&
        std::getline(std::ifstream(junit_), start) && !start.starts_with("<?xml")) {
      throw InputError(junit_ + ": is no report, and the program may read it; give another name");
    }
  }

  void take_shard(const std::string& text) {
    const std::size_t slash = text.find('/');
    if (slash == std::string::npos) throw InputError("'" + text + "' is not of the form 2/8");
    shards_ = parse_number(text.substr(slash + 1), 1, kMostShards);
    shard_ = parse_number(text.substr(0, slash), 1, shards_) - 1;
  }

  Seeds seeds_of_shard() const {
    const std::uint64_t all =
        seeds_.value_or(settings_.time_budget_us ? kMostSeeds : kDefaultSeeds);
    if (all <= shard_) throw InputError("--shard: there are too few seeds for it to get one");
    return {first_seed_ + shard_, shards_, (all - shard_ - 1) / shards_ + 1};
  }

  std::vector<std::string> paths_;
  std::vector<std::string> arguments_;
  RunOptions options_;
  SweepSettings settings_{.jobs = usable_cores(), .folder = "lowtide-out"};
  std::optional<std::uint64_t> seeds_;
  std::uint64_t first_seed_ = 0;
  std::uint64_t shard_ = 0;
  std::uint64_t shards_ = 1;
  std::string junit_;
  std::optional<Micros> horizon_us_;
  bool drain_ = false;
  bool verbose_ = false;
  bool keep_going_ = false;
  bool no_shrink_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> sweep_command() { return std::make_unique<SweepCommand>(); }

}  // namespace lowtide::tools
