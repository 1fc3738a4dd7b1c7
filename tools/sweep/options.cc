#include "lowtide/tools/sweep/options.h"

#include "lowtide/engine/events/errors.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {

void InputOptions::declare(Syntax& syntax) {
  syntax.number("--seeds", seeds,
                "How many seeds of each input (100, or all that fit the time budget)", 1,
                kMostSeeds);
  syntax.number("--first-seed", first_seed, "Where the seeds start (0)", 0, kMostSeeds);
  syntax.flag("--drain", drain, "Drain each run, at a moment drawn from its seed");
  syntax.option(
      "--horizon", "TIME",
      "How far into a job that does not end --drain reaches (6h, if that is not too costly)",
      [this](const std::string& text) { horizon_us = parse_positive_duration(text); });
  syntax.flag("--guided", guided,
              "Go on from the runs that reach something rare, with other faults");
  syntax.flag("--keep-going", keep_going,
              "Do not stop at an input's third failure, or if guided, its first");
  syntax.flag("--no-shrink", no_shrink, "Do not shrink an input's first wrong result");
  run.declare_shared(syntax);
}

void ReportOptions::declare(Syntax& syntax) {
  syntax.text("--junit", "FILE", junit, "Write the report as JUnit XML too");
  syntax.text("--markdown", "FILE", markdown, "Write a summary in Markdown too");
  syntax.flag("--no-github", no_github, "On GitHub Actions, add no annotations and no summary");
  syntax.flag("--verbose", verbose, kVerboseHelp);
}

void SweepOptions::declare(Syntax& syntax) {
  constexpr std::uint32_t kMostJobs = 1000;
  syntax.number("--jobs", jobs, "How many runs at a time (one for each core)", 1, kMostJobs);
  syntax.option(
      "--time-budget", "TIME", "Stop running seeds after this much real time",
      [this](const std::string& text) { time_budget_us = parse_positive_duration(text); });
  syntax.text("--out", "DIR", folder,
              "Where report.json, report.html and the recordings go (lowtide-out)");
  syntax.text("--failures", "DIR", failures_folder,
              "Keep failing seeds here, and try them first (with settings, lowtide-failures)");
  report.declare(syntax);
}

void SweepOptions::declare_flags(Syntax& syntax) {
  const auto take_shard = [this](const std::string& text) {
    const std::size_t slash = text.find('/');
    if (slash == std::string::npos) throw InputError("'" + text + "' is not of the form 2/8");
    shards = parse_number(text.substr(slash + 1), 1, kMostShards);
    shard = parse_number(text.substr(0, slash), 1, shards) - 1;
  };
  syntax.option("--shard", "I/N", "Run the I-th of N shares of the seeds, for `lowtide merge`",
                take_shard);
  syntax.flag("--resume", resume, "Go on from the report in the --out folder");
  syntax.text("--dask", "ADDRESS", dask_address, "Run the seeds on this Dask scheduler's workers");
}

Seeds SweepOptions::seeds_of(const InputOptions& input) const {
  constexpr std::uint64_t kDefaultSeeds = 100;
  const std::uint64_t all = input.seeds.value_or(time_budget_us ? kMostSeeds : kDefaultSeeds);
  if (all <= shard) throw InputError("--shard: there are too few seeds for it to get one");
  return {input.first_seed + shard, shards, (all - shard - 1) / shards + 1};
}

}  // namespace lowtide::tools
