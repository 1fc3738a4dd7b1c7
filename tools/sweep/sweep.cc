// Takes each input through its seeds, and saves the report.
#include "lowtide/tools/sweep/sweep.h"

#include <fmt/core.h>

#include <filesystem>

#include "lowtide/engine/events/errors.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/cli/sink_files.h"
#include "lowtide/tools/sweep/baseline.h"
#include "lowtide/tools/sweep/earlier_failures.h"
#include "lowtide/tools/sweep/exploration.h"
#include "lowtide/tools/sweep/interrupts.h"
#include "lowtide/tools/sweep/progress.h"
#include "lowtide/tools/sweep/report_file.h"
#include "lowtide/tools/sweep/report_page.h"
#include "lowtide/tools/sweep/survey.h"

namespace lowtide::tools {
namespace {

/// `Totals.sums` for `com.shop.Totals#sums[2]`.
std::string java_stem(const std::string& path) {
  std::string stem = path.substr(0, path.find_first_of("[("));
  stem.erase(0, stem.rfind('.', stem.find('#')) + 1);
  std::ranges::replace_if(
      stem, [](char c) { return std::string_view("#$/ ").find(c) != std::string_view::npos; }, '.');
  return stem;
}

using SweepClock = Progress::Clock;
using Seconds = std::chrono::duration<double>;

/// How much work a sweep that is killed outright may lose.
constexpr Seconds kSaveEvery(2);

/// Whether the runs of the saved tally would have come to the same under these acceptances.
bool accepts_alike(const Tally& saved, const AcceptedGroups& now) {
  const auto among = [](const AcceptedGroup& group, const AcceptedGroups& groups) {
    return std::ranges::any_of(groups, [&](const auto& each) { return each.same_as(group); });
  };
  std::vector<replay::Blame> found;
  for (const WarningGroup& group : saved.warnings) found.push_back(group.warning);
  for (const FailureGroup& group : saved.groups) {
    found.insert(found.end(), group.outcome.blame.begin(), group.outcome.blame.end());
  }
  const auto was_withdrawn = [&](const AcceptedGroup& group) {
    return group.count != 0 && !among(group, now);
  };
  const auto was_added = [&](const AcceptedGroup& group) {
    return !among(group, saved.accepted) &&
           std::ranges::any_of(found, [&](const auto& blame) { return group.names(blame); });
  };
  return std::ranges::none_of(saved.accepted, was_withdrawn) &&
         std::ranges::none_of(now, was_added);
}

class Sweep {
 public:
  Sweep(SweepPlan plan, const Console& console)
      : files_(plan.files()),
        inputs_(std::move(plan.inputs)),
        options_(std::move(plan.options)),
        console_(console) {
    for (const PlannedInput& input : inputs_) add_tally(input);
    file_.emplace(options_.folder, report_, console);
    if (!options_.resume) {
      file_->set_aside_another(report_);
    } else if (std::filesystem::exists(file_->path())) {
      resume();
    }
  }

  Report run() {
    for (std::size_t index = 0; index < inputs_.size() && interrupts_.count() == 0; ++index) {
      PlannedInput& input = inputs_[index];
      Tally& tally = report_.tallies[index];
      input.subject.frontend->prepare(input.subject.base.input);
      study(input.subject, tally.coverage, time_for(index) / 2);
      std::optional<FailureStore> store;
      if (!options_.failures_folder.empty())
        store.emplace(options_.failures_folder, input, console_);
      if (store && tally.runs() == 0) try_earlier(*store, input, tally, time_for(index));
      explore(index, time_for(index));
      save();
      if (store) keep_new_failures(*store, input, tally);
      keep_failures(index);
    }
    save();
    report_.page = file_->page_path();
    write_report_page(report_, report_.page, {options_.folder}, files_);
    return report_;
  }

 private:
  void add_tally(const PlannedInput& input) {
    const Subject& subject = input.subject;
    const std::uint64_t identity = subject.identity();
    if (std::ranges::count(report_.tallies, identity, &Tally::identity) != 0) {
      throw InputError(subject.base.input.path + ": it is given twice");
    }
    report_.tallies.push_back({.path = subject.base.input.path,
                               .identity = identity,
                               .seeds = {{input.seeds.first, input.seeds.stride, 0}},
                               .accepted = input.accepted});
    if (subject.guided) report_.tallies.back().guide.emplace();
  }

  void resume() {
    const auto same_start = [](const Seeds& a, const Seeds& b) {
      return a.first == b.first && a.stride == b.stride;
    };
    for (Tally& saved : read_report(file_->path()).tallies) {
      take_over_from_revision_1(saved);
      const auto tally = std::ranges::find(report_.tallies, saved.identity, &Tally::identity);
      if (tally == report_.tallies.end() ||
          !std::ranges::equal(tally->seeds, saved.seeds, same_start)) {
        throw InputError(
            fmt::format("{}: cannot resume it: it swept {} with other content, options or seeds",
                        file_->path(), saved.path));
      }
      if (!accepts_alike(saved, tally->accepted)) {
        throw InputError(
            fmt::format("{}: cannot resume it: it swept {} with other accepted findings",
                        file_->path(), saved.path));
      }
      std::erase_if(saved.accepted, [](const AcceptedGroup& each) { return each.count == 0; });
      merge_accepted(tally->accepted, saved.accepted);
      saved.accepted = std::move(tally->accepted);
      *tally = std::move(saved);
      tally->stop = Stop::kUnfinished;
    }
  }

  void take_over_from_revision_1(Tally& saved) const {
    const auto input = std::ranges::find_if(inputs_, [&](const PlannedInput& each) {
      return each.subject.identity_in_revision_1() == saved.identity;
    });
    if (input == inputs_.end()) return;
    saved.identity = input->subject.identity();
    if (saved.runs() == 0) return;
    saved.coverage.add(
        NoteGroup{"an earlier release ran these seeds, in which they meant other runs",
                  saved.runs(), saved.seeds.front().first});
  }

  /// Places the drains and makes the plain run. What does not end in time is done without.
  void study(Subject& subject, Coverage& coverage, Seconds allowed) {
    Progress progress("Surveying " + subject.base.input.path);
    const SweepClock::time_point start = SweepClock::now();
    const auto go_on = [&] {
      progress.show_waiting();
      return interrupts_.count() == 0 && SweepClock::now() - start < allowed;
    };
    if (subject.draw_drain) {
      subject.drain_moments = survey(subject, go_on);
      coverage.horizon_us = subject.drain_moments.span_us;
      coverage.job_ends = subject.drain_moments.job_ends();
    }
    replay::Outcome plain = baseline_of(subject, go_on);
    subject.baseline = std::move(plain.results);
    coverage.sinks = sink_counts(plain.sinks);
    if (!subject.options.sinks.empty()) write_sinks(plain.sinks, subject.options.sinks, files_);
    exploring_ += SweepClock::now() - start;
  }

  /// An even share of what is left of the budget.
  Seconds time_for(std::size_t index) const {
    if (!options_.time_budget_us) return Seconds::max();
    const Seconds budget = std::chrono::microseconds(*options_.time_budget_us);
    return (budget - exploring_) / static_cast<double>(inputs_.size() - index);
  }

  void try_earlier(const FailureStore& store, const PlannedInput& input, Tally& tally,
                   Seconds allowed) {
    Progress progress("Trying the earlier failures of " + tally.path);
    const SweepClock::time_point start = SweepClock::now();
    try_earlier_failures(store, input, tally, options_.jobs, [&] {
      progress.show_waiting();
      return interrupts_.count() == 0 && SweepClock::now() - start < allowed;
    });
    exploring_ += SweepClock::now() - start;
  }

  void explore(std::size_t index, Seconds allowed) {
    const PlannedInput& input = inputs_[index];
    Tally& tally = report_.tallies[index];
    const std::uint64_t before = tally.runs();
    const SweepClock::time_point start = SweepClock::now();
    Progress progress(tally.path);
    const auto go_on = [&] {
      const Seconds spent = SweepClock::now() - start;
      const double share =
          static_cast<double>(tally.runs()) / static_cast<double>(input.seeds.count);
      progress.show(std::max(share, spent / allowed), tally.runs() - before, tally.failures());
      if (SweepClock::now() - saved_ >= kSaveEvery) save();
      return interrupts_.count() == 0 && spent < allowed;
    };
    const FailureArtifacts artifacts{input.subject, file_stem(index), files_, go_on};
    Exploration{input, options_, artifacts, inputs_.size() == 1}.run(tally);
    exploring_ += SweepClock::now() - start;
    tally.stop = why_stopped(input, tally);
  }

  Stop why_stopped(const PlannedInput& input, const Tally& tally) const {
    if (tally.runs() >= input.seeds.count) return Stop::kNone;
    if (const Stop stop = stop_for_failures(input, tally); stop != Stop::kNone) return stop;
    return interrupts_.count() == 0 ? Stop::kTime : Stop::kUnfinished;
  }

  /// After Ctrl-C it still records, but does not shrink. Another Ctrl-C ends it.
  void keep_failures(std::size_t index) {
    const int interrupts = interrupts_.count();
    Tally& tally = report_.tallies[index];
    Progress progress("Recording and shrinking the failures of " + tally.path);
    const FailureArtifacts artifacts{.subject = inputs_[index].subject,
                                     .stem = file_stem(index),
                                     .inputs = files_,
                                     .go_on = [&] {
                                       progress.show_waiting();
                                       return interrupts_.count() == interrupts;
                                     }};
    artifacts.record(tally.groups, options_.jobs);
    if (inputs_[index].shrink && interrupts_.count() == 0)
      artifacts.shrink_first_wrong(tally.groups);
  }

  /// FOLDER/wordcount, with a number if an earlier input has that name too.
  std::string file_stem(std::size_t index) const {
    const auto stem_of = [](const PlannedInput& input) {
      const std::string& path = input.subject.base.input.path;
      if (!module_of(path).empty()) return std::string(module_of(path));
      if (input.subject.base.input.kind == "java" && !path.ends_with(".jar")) {
        return java_stem(path);
      }
      return std::filesystem::path(path.substr(0, path.find("::"))).stem().string();
    };
    std::string stem = stem_of(inputs_[index]);
    if (std::ranges::count(inputs_.begin(), inputs_.begin() + index, stem, stem_of) != 0) {
      stem += fmt::format(".{}", index + 1);
    }
    return std::filesystem::path(options_.folder) / stem;
  }

  void save() {
    write_output(file_->path(), report_json(report_).dump(2) + "\n", files_);
    write_output(times_beside(file_->path()), times_json(report_).dump() + "\n", files_);
    saved_ = SweepClock::now();
  }

  const std::vector<std::string> files_;
  std::vector<PlannedInput> inputs_;
  const SweepOptions options_;
  const Console& console_;
  std::optional<ReportFile> file_;
  Interrupts interrupts_;
  Report report_;
  Seconds exploring_{0};
  SweepClock::time_point saved_;
};

}  // namespace

Report sweep(SweepPlan plan, const Console& console) {
  return Sweep(std::move(plan), console).run();
}

}  // namespace lowtide::tools
