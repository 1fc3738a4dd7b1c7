// From words to options to a RunSpec, and from options back to words.
#include "lowtide/tools/cli/run_options.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <cerrno>

#include "lowtide/engine/cluster/job.h"
#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/state/fault_names.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/defects/defects.h"
#include "lowtide/scenarios/feeds/feed_file.h"
#include "lowtide/scenarios/yaml/duration.h"
#include "lowtide/sim/faults/covering.h"
#include "lowtide/sim/services/faults.h"
#include "lowtide/tools/cli/detours.h"
#include "lowtide/tools/cli/input_names.h"

namespace lowtide::tools {
namespace {

using MomentUnit = sim::Moment::Unit;

template <typename Enum>
void declare_enum(Syntax& syntax, const std::string& option, std::optional<Enum>& target,
                  const std::string& help) {
  std::vector<std::string> names;
  while (!replay::name_of(static_cast<Enum>(names.size())).empty()) {
    names.emplace_back(replay::name_of(static_cast<Enum>(names.size())));
  }
  syntax.choice(option, target, names, help);
}

void declare_moment(Syntax& syntax, const std::string& verb, std::optional<sim::Moment>& target) {
  const auto set = [&target, verb](MomentUnit unit, std::int64_t value) {
    if (target) throw InputError("the " + verb + " has a moment already");
    target = sim::Moment{unit, value};
  };
  syntax.option(
      "--" + verb + "-at", "TIME",
      "Order a " + verb + " this long after the start, such as 90s or 1h30m",
      [set](const std::string& text) { set(MomentUnit::kTime, scenarios::parse_duration(text)); });
  syntax.option("--" + verb + "-at-step", "N", "Order a " + verb + " once this many steps have run",
                [set](const std::string& text) {
                  set(MomentUnit::kStep,
                      static_cast<std::int64_t>(parse_number(text, 0, kForever)));
                });
}

void add_moment_words(std::vector<std::string>& words, const std::string& verb,
                      const std::optional<sim::Moment>& moment) {
  if (!moment) return;
  const bool timed = moment->unit == MomentUnit::kTime;
  words.push_back("--" + verb + (timed ? "-at" : "-at-step"));
  words.push_back(timed ? replay::format_duration(moment->value) : std::to_string(moment->value));
}

template <typename Enum>
void add_enum_words(std::vector<std::string>& words, const char* option,
                    std::optional<Enum> value) {
  if (value) words.insert(words.end(), {option, std::string(replay::name_of(*value))});
}

sim::Scheduling scheduler_of_seed(std::uint64_t seed) {
  const std::uint64_t eighth = keyed_draw(seed, "scheduler") % 8;
  if (eighth == 0) return sim::Scheduling::kFifo;
  return eighth <= 3 ? sim::Scheduling::kPct : sim::Scheduling::kUniform;
}

std::string known_defect(const std::string& name) {
  const std::vector<std::string> names = scenarios::defect_names();
  if (std::ranges::count(names, name) != 0) return name;
  throw InputError(fmt::format("'{}' is none of {}", name, fmt::join(names, ", ")));
}

}  // namespace

std::uint64_t keyed_draw(std::uint64_t seed, std::string_view purpose) {
  return XXH64(purpose.data(), purpose.size(), seed);
}

void RunOptions::declare_shared(Syntax& syntax) {
  declare_moment(syntax, "drain", drain);
  declare_moment(syntax, "cancel", cancel);
  syntax.texts("--until", "NAME", until, "End once this transform's output is complete");
  syntax.number("--workers", workers, "How many workers the cluster has", 1, kMostWorkers);
  declare_enum(syntax, "--mode", mode, "Batch refuses unbounded collections");
  declare_enum(syntax, "--scheduler", scheduler, "How the next task is picked");
  declare_enum(syntax, "--end-timers", end_timers,
               "What becomes of processing-time timers when input ends");
  declare_enum(syntax, "--retries", retries, "How often a failing bundle is tried");
  declare_enum(syntax, "--like", like, "Behave as this runner does, where runners differ");
  syntax.flag("--true-clock", true_clock, "Never stretch idle time");
  syntax.flag("--strict", strict, "Make a warning a failure");
  syntax.number("--data-seed", data_seed, "Decides what the program draws outside its pipelines");
  syntax.number("--max-steps", budget.steps, "Give up on a job after this many steps", 1, kForever);
  syntax.option(
      "--max-time", "TIME", "Give up on a job after this much simulated time",
      [this](const std::string& text) { budget.time_us = parse_positive_duration(text); });
  syntax.texts("--feed", "NAME=FILE", feeds,
               "What a topic, subscription, table or bucket holds; a recording keeps this data");
  syntax.text("--sinks", "DIR", sinks, "Write what reached each stand-in to DIR/NAME.jsonl");
  syntax.flag("--offline", offline,
              "Send connectors to stand-ins, and reach only loopback; --feed and --sinks imply it");
  syntax.texts("--allow-host", "HOST", allowed_hosts, "Let an offline program reach this host");
  syntax.text("--classpath", "CP", classpath,
              "A Java program's class path, or @FILE for a file that holds it");
  syntax.option("--defect", "NAME", "Plant a bug in the engine, to practise on",
                [this](const std::string& name) { defect = known_defect(name); });
}

std::vector<replay::RunSpec> RunOptions::load(scenarios::Frontend& frontend,
                                              const std::string& path,
                                              const std::vector<std::string>& arguments) const {
  std::vector<replay::RunSpec> specs = frontend.load_all(path, arguments, classpath);
  std::vector<scenarios::FeedSource> sources;
  for (const std::string& word : feeds) sources.push_back(scenarios::FeedSource::parse(word));
  for (replay::RunSpec& spec : specs) {
    scenarios::set_feeds(spec, sources);
    spec.input.offline = offline || !feeds.empty() || !sinks.empty();
    spec.input.allowed_hosts = allowed_hosts;
    if (like && !spec.input.hosted) throw InputError(path + ": --like is for Beam programs");
  }
  return specs;
}

replay::RunSpec RunOptions::applied_to(replay::RunSpec spec) const {
  sim::Plan& plan = spec.plan;
  plan.seed = seed.value_or(plan.seed);
  if (faults) {
    plan.draw_faults = plan.draw_choices = true;
    plan.scheduling = scheduler_of_seed(plan.seed);
    // A hosted program's code cannot notice the network or the storage.
    if (spec.input.hosted && plan.revision > 1 && sim::is_covering_seed(plan.seed)) {
      plan.fault_kinds = {sim::fault::kCrash, job_fault::kBundleFailureBefore,
                          job_fault::kBundleFailureAfter, job_fault::kRescale};
      if (spec.input.offline) {
        plan.fault_kinds.insert(plan.fault_kinds.end(), services::kFaultKinds.begin(),
                                services::kFaultKinds.end());
      }
    }
  }
  if (!detours.empty()) plan.detours = detours;
  spec.precombine = spec.input.hosted && !plan.draw_choices;
  plan.scheduling = scheduler.value_or(plan.scheduling);
  if (drain) spec.drain = drain;
  if (cancel) spec.cancel = cancel;
  if (!until.empty()) spec.until = until;
  if (workers) spec.workers = workers;
  if (mode) spec.mode = mode;
  if (end_timers) spec.end_timers = end_timers;
  if (retries) spec.retries = retries;
  if (like) spec.like = like;
  if (!defect.empty()) spec.defect = defect;
  spec.true_clock = spec.true_clock || true_clock;
  spec.strict = spec.strict || strict;
  spec.data_seed = data_seed.value_or(spec.data_seed);
  if (budget.steps != 0) spec.budget.steps = budget.steps;
  if (budget.time_us != 0) spec.budget.time_us = budget.time_us;
  return spec;
}

std::vector<std::string> RunOptions::words() const {
  std::vector<std::string> words;
  if (seed) words = {"--seed", std::to_string(*seed)};
  if (faults) words.emplace_back("--faults");
  if (!detours.empty()) words.insert(words.end(), {"--detours", detours_text(detours)});
  add_moment_words(words, "drain", drain);
  add_moment_words(words, "cancel", cancel);
  for (const std::string& name : until) words.push_back("--until=" + name);
  if (workers) words.insert(words.end(), {"--workers", std::to_string(*workers)});
  add_enum_words(words, "--mode", mode);
  add_enum_words(words, "--scheduler", scheduler);
  add_enum_words(words, "--end-timers", end_timers);
  add_enum_words(words, "--retries", retries);
  add_enum_words(words, "--like", like);
  if (!defect.empty()) words.insert(words.end(), {"--defect", defect});
  if (true_clock) words.emplace_back("--true-clock");
  if (strict) words.emplace_back("--strict");
  if (data_seed) words.insert(words.end(), {"--data-seed", std::to_string(*data_seed)});
  if (budget.steps != 0) words.insert(words.end(), {"--max-steps", std::to_string(budget.steps)});
  if (budget.time_us != 0) {
    words.insert(words.end(), {"--max-time", replay::format_duration(budget.time_us)});
  }
  for (const std::string& feed : feeds) words.insert(words.end(), {"--feed", feed});
  if (feeds.empty() && (offline || !sinks.empty())) words.emplace_back("--offline");
  for (const std::string& host : allowed_hosts) words.push_back("--allow-host=" + host);
  return words;
}

Micros parse_positive_duration(const std::string& text) {
  const Micros span_us = scenarios::parse_duration(text);
  if (span_us <= 0) throw InputError("it must be longer than 0s");
  return span_us;
}

std::string program_for(const replay::Input& input) {
  const bool built_in = input.kind == "scenario" || input.hosted || input.kind == "real" ||
                        input.kind == "recorded-input";
  return built_in ? "lowtide" : program_invocation_name;
}

std::vector<std::string> command_words(const std::string& command, const replay::Input& input,
                                       const std::vector<std::string>& options) {
  std::vector<std::string> words = input_words(input.path);
  words.insert(words.begin(), {program_for(input), command});
  words.insert(words.end(), options.begin(), options.end());
  if (!input.classpath.empty()) words.insert(words.end(), {"--classpath", input.classpath});
  if (!input.arguments.empty()) words.emplace_back("--");
  words.insert(words.end(), input.arguments.begin(), input.arguments.end());
  return words;
}

}  // namespace lowtide::tools
