#include "lowtide/tools/why/explanation.h"

#include <fmt/core.h>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/blame/user_terms.h"
#include "lowtide/replay/format/reader.h"

namespace lowtide::tools {
namespace {

/// A recording may stop between the end of a timer or a split and the one that continues it. This
/// passes such an end on only once something follows it, so that the hold keeps its owner.
class PatientFeed final : public replay::TraceSink {
 public:
  explicit PatientFeed(replay::RunState& state) : state_(state) {}

  void begin(const replay::RunSpec& spec) override { state_.begin(spec); }
  void event(const replay::Stamp& stamp, const Event& event) override {
    flush();
    if (std::holds_alternative<event::TimerEnded>(event) ||
        std::holds_alternative<event::SplitEnded>(event)) {
      held_.emplace(stamp, event);
    } else {
      state_.event(stamp, event);
    }
  }
  void decision(const replay::Stamp& stamp, const sim::Decision& decision) override {
    flush();
    state_.decision(stamp, decision);
  }
  void flush() {
    if (held_) state_.event(held_->first, held_->second);
    held_.reset();
  }

 private:
  replay::RunState& state_;
  std::optional<std::pair<replay::Stamp, Event>> held_;
};

/// Whether the watermark is neither its fold's output, nor its input from another fold.
bool is_inner(const event::WatermarkMoved& moved, const std::vector<StageInfo>& stages,
              const std::vector<Fold>& folds) {
  const Fold* fold = fold_of(moved.stage, folds);
  if (fold == nullptr) return false;
  if (moved.edge == event::Edge::kOutput) return moved.stage != fold->stages.back();
  const std::vector<StageId>& inputs = stages[moved.stage].inputs;
  return std::ranges::all_of(inputs, [&](StageId input) { return fold_of(input, folds) == fold; });
}

}  // namespace

Explanation::Explanation(const std::string& path, std::optional<sim::Step> step) {
  replay::RecordingReader reader(path);
  seed_ = reader.spec().plan.seed;
  PatientFeed feed(state_);
  reader.feed(feed, step.value_or(std::numeric_limits<sim::Step>::max()));
  replay::TraceSink rest;
  reader.feed(rest);
  outcome_ = reader.outcome();
  if (outcome_) transforms_ = outcome_->transforms;

  const replay::Stamp last =
      outcome_ ? replay::Stamp{outcome_->steps, outcome_->elapsed_us} : reader.last_stamp();
  if (step && *step > last.step) {
    throw InputError(fmt::format("{}: there is no step {}; the recording ends at step {}", path,
                                 *step, last.step));
  }
  const bool at_end = step.value_or(last.step) == last.step;
  if (outcome_ || !at_end) feed.flush();
  moment_ = at_end ? last : replay::Stamp{*step, state_.now().elapsed_us};
  at_verdict_ = at_end && outcome_;
  follow_the_cause();
}

void Explanation::follow_the_cause() {
  std::vector<replay::Finding> findings = replay::find_causes(state_, std::nullopt);
  blame_ = at_verdict_ ? outcome_->blame : replay::blame_of(findings);
  if (!at_verdict_) {
    for (replay::Blame& blame : blame_) {
      replay::put_in_user_terms(blame, transforms_);
      blame.suspect = true;
    }
  }
  if (at_verdict_ && outcome_->verdict == replay::Verdict::kHang) {
    // The verdict vouches that the job is stuck, so what has not happened by now counts too.
    const std::vector<replay::Finding> more = replay::find_causes(state_, moment_);
    findings.insert(findings.end(), more.begin(), more.end());
  }
  const auto root = std::ranges::find_if(findings, [this](const replay::Finding& finding) {
    return !blame_.empty() && finding.blame.cause == blame_.front().cause &&
           user_transform_of(finding.blame.transform, transforms_).name ==
               user_transform_of(blame_.front().transform, transforms_).name;
  });
  trail_ =
      root != findings.end() ? replay::trail_to(state_, *root) : replay::lowest_hold_trail(state_);
}

std::vector<replay::Transition> Explanation::last_transitions(
    const std::vector<Fold>& folds) const {
  constexpr std::size_t kShown = 4;
  std::vector<replay::Transition> all;
  const auto add = [&](StageId stage) {
    for (const replay::Transition& transition : state_.transitions(stage)) {
      if (!is_inner(transition.moved, state_.stages(), folds)) all.push_back(transition);
    }
  };
  for (auto link = trail_.links.rbegin(); link != trail_.links.rend(); ++link) add(link->stage);
  if (all.empty()) {
    for (StageId stage = 0; stage < state_.stages().size(); ++stage) add(stage);
  }
  std::ranges::stable_sort(all, {}, [](const replay::Transition& each) { return each.stamp.step; });
  all.erase(all.begin(), all.end() - static_cast<std::ptrdiff_t>(std::min(all.size(), kShown)));
  return all;
}

}  // namespace lowtide::tools
