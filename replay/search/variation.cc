#include "lowtide/replay/search/variation.h"

#include <fmt/format.h>

#include <utility>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/blame/user_terms.h"
#include "lowtide/replay/state/fault_names.h"
#include "lowtide/replay/state/transform_keys.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/replay/warnings/suspects.h"
#include "lowtide/sim/faults/kinds.h"

namespace lowtide::replay {
namespace {

/// The one choice that is about a whole job. It is made just before the job is planned.
constexpr std::string_view kEndTimersChoice = "end-timers";

std::vector<std::string> transforms_in(const StageInfo& stage) {
  std::vector<std::string> names = {stage.label};
  for (const std::string& member : stage.members) {
    if (member != stage.label) names.push_back(member);
  }
  return names;
}

std::string subject_of(const sim::Choice& choice, const StageInfo& stage) {
  const auto member = std::ranges::find(stage.members, choice.entity, transform_key);
  return member == stage.members.end() ? stage.label : *member;
}

/// Such a fault changes what the user's code does, and so explains a difference by itself.
bool is_users_fault(const sim::Decision& decision) {
  const auto* fault = std::get_if<sim::Fault>(&decision);
  return fault != nullptr && std::ranges::count(sim::kBuiltInKinds, fault->kind) == 0 &&
         !job_fault::fails_a_bundle(fault->kind) && fault->kind != job_fault::kRescale;
}

}  // namespace

void VariationLog::begin(const RunSpec& /*spec*/) { *this = {}; }

void VariationLog::add_job(const event::JobPlanned& job) {
  const auto start = static_cast<StageId>(stages_.size());
  job_starts_.push_back(start);
  job_running_ = true;
  for (StageInfo info : job.stages) {
    info.inputs.insert(info.inputs.end(), info.side_inputs.begin(), info.side_inputs.end());
    for (StageId& input : info.inputs) input += start;
    stages_.push_back({std::move(info)});
  }
}

void VariationLog::event(const Stamp& /*stamp*/, const Event& event) {
  const auto at = [this](Place place) -> Stage& {
    return stages_.at(job_starts_.back() + place.stage);
  };
  if (const auto* job = std::get_if<event::JobPlanned>(&event)) {
    add_job(*job);
  } else if (const auto* changed = std::get_if<event::JobChanged>(&event)) {
    job_running_ = !has_ended(changed->state);
  } else if (const auto* started = std::get_if<event::BundleStarted>(&event)) {
    ++at(started->place).unfinished_bundles;
  } else if (const auto* commit = std::get_if<event::BundleCommitted>(&event)) {
    Stage& stage = at(commit->place);
    --stage.unfinished_bundles;
    std::uint64_t& hash = stage.commits[commit->place.shard];
    hash = hash * 0x100000001b3U + commit->output_digest + commit->state_digest + commit->consumed;
  } else if (const auto* timer = std::get_if<event::TimerSet>(&event)) {
    at(timer->place).has_processing_timers |= timer->domain == TimeDomain::kProcessing;
  }
}

void VariationLog::decision(const Stamp& stamp, const sim::Decision& decision) {
  decisions_.push_back({stamp, decision, job_starts_.size() - (job_running_ ? 1 : 0)});
}

std::vector<std::size_t> VariationLog::targets_of(const Decided& decided,
                                                  const sim::Choice& choice) const {
  std::vector<std::size_t> targets;
  if (choice.site == kEndTimersChoice) {
    for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
      if (stages_[stage].has_processing_timers) targets.push_back(stage);
    }
  } else if (is_transform_key(choice.entity)) {
    const auto about = [&](const std::string& name) {
      return transform_key(name) == choice.entity;
    };
    for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
      if (std::ranges::any_of(transforms_in(stages_[stage].info), about)) targets.push_back(stage);
    }
  } else if (decided.job < job_starts_.size()) {
    const std::size_t stage = job_starts_[decided.job] + choice.entity;
    if (stage < stages_.size()) targets.push_back(stage);
  }
  return targets;
}

std::vector<std::string> VariationLog::describe_decisions(std::vector<Stage>& stages) const {
  std::vector<std::string> lines;
  std::map<std::string, std::uint64_t> choices;
  std::vector<sim::Step> deviations;
  for (const Decided& decided : decisions_) {
    if (const auto* choice = std::get_if<sim::Choice>(&decided.decision)) {
      std::string line = "choice: " + printable(choice->site);
      std::vector<std::string> names;
      for (const std::size_t target : targets_of(decided, *choice)) {
        stages[target].varied = "the runner varied its " + printable(choice->site);
        const std::string step = subject_of(*choice, stages[target].info);
        const UserTransform* holder = holder_of(step, transforms_);
        const std::string name = printable(holder != nullptr ? holder->name : step, 200);
        if (std::ranges::count(names, name) == 0) names.push_back(name);
      }
      if (!names.empty()) line += fmt::format(" in {}", fmt::join(names, ", "));
      ++choices[line];
    } else if (std::holds_alternative<sim::Fault>(decided.decision)) {
      lines.push_back(
          fmt::format("{}, at step {}", describe(decided.decision), decided.stamp.step));
    } else {
      deviations.push_back(std::get<sim::Deviation>(decided.decision).step);
    }
  }
  for (const auto& [line, count] : choices) {
    lines.push_back(count == 1 ? line : fmt::format("{}, {} times", line, count));
  }
  if (!deviations.empty()) {
    lines.push_back(fmt::format("schedule: {} out of turn, the first at step {}",
                                format_count(deviations.size(), "step"), deviations.front()));
  }
  return lines;
}

// A fault or a race names no stage. It shows first where bundles differ though nothing upstream
// did.
void VariationLog::mark_reordered(std::vector<Stage>& stages, const std::vector<Stage>& plain) {
  std::vector<bool> differs(stages.size());
  for (std::size_t i = 0; i < std::min(stages.size(), plain.size()); ++i) {
    Stage& stage = stages[i];
    const bool inherited =
        std::ranges::any_of(stage.info.inputs, [&](StageId input) { return differs[input]; });
    differs[i] = inherited || !stage.varied.empty() || stage.commits != plain[i].commits;
    if (!stage.varied.empty()) continue;
    if (stage.unfinished_bundles > plain[i].unfinished_bundles && !stage.info.assertion) {
      stage.varied = "one of its bundles was lost and ran again";
    } else if (differs[i] && !inherited) {
      stage.varied = "it got its records in another order, or in other bundles";
    }
  }
}

std::vector<Blame> VariationLog::suspects_among(const std::vector<Stage>& stages) {
  std::vector<Blame> varied;
  std::vector<Blame> readers;
  // For each stage, the varied one whose doing it passes on. A grouping has no code of the user's,
  // so what it is given reaches the stage after it.
  std::vector<const Stage*> passes_on(stages.size());
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Stage& stage = stages[i];
    const Stage* source = stage.varied.empty() ? nullptr : &stage;
    for (const StageId input : stage.info.inputs) source = source ? source : passes_on[input];
    if (source == nullptr) continue;
    if (source == &stage || stage.info.kind == StageKind::kGrouping) passes_on[i] = source;
    for (const std::string& name : transforms_in(stage.info)) {
      if (source == &stage) {
        varied.push_back({name, cause::kVariedByRunner, stage.varied});
      } else {
        readers.push_back(
            {name, "reads-varied-input",
             fmt::format("it reads from {}: {}", source->info.label, source->varied)});
      }
    }
  }
  // The parts of an assertion, such as "assert_that/ToVoidKey", only bring it the result.
  const auto serves_assertion = [&](const std::string& name) {
    return std::ranges::any_of(stages, [&](const Stage& stage) {
      return stage.info.assertion && name.starts_with(stage.info.label + "/");
    });
  };
  std::vector<Blame> suspects;
  varied.insert(varied.end(), readers.begin(), readers.end());
  for (Blame& suspect : varied) {
    if (!serves_assertion(suspect.transform) &&
        std::ranges::count(suspects, suspect.transform, &Blame::transform) == 0) {
      suspects.push_back(std::move(suspect));
    }
  }
  return suspects;
}

Variation VariationLog::against(const VariationLog& plain) const {
  std::vector<Stage> stages = stages_;
  Variation variation{describe_decisions(stages)};
  const auto is_choice = [](const Decided& decided) {
    return std::holds_alternative<sim::Choice>(decided.decision);
  };
  if (!std::ranges::all_of(decisions_, is_choice) &&
      std::ranges::none_of(decisions_, is_users_fault, &Decided::decision)) {
    mark_reordered(stages, plain.stages_);
  }
  variation.suspects = suspects_among(stages);
  return variation;
}

void narrow_suspects(Variation& variation, const Outcome& outcome) {
  std::vector<Blame> guesses = std::exchange(variation.suspects, {});
  const bool located = !outcome.blame.empty() && outcome.blame.front().line != 0;
  if (located && !is_symptom(outcome.blame.front())) return;
  for (Blame& guess : guesses) {
    const std::string detail = guess.detail;
    put_in_user_terms(guess, outcome.transforms);
    guess.detail = detail;
    guess.suspect = true;
    const auto is_named = [&guess](const std::vector<Blame>& list) {
      return std::ranges::count(list, guess.transform, &Blame::transform) != 0;
    };
    const bool agrees = std::ranges::count(outcome.explored.compared, guess.transform) != 0;
    if (agrees || is_named(variation.suspects) || is_named(outcome.blame)) continue;
    variation.suspects.push_back(std::move(guess));
  }
}

}  // namespace lowtide::replay
