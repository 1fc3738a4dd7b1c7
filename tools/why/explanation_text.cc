// An explanation for people.
#include <fmt/core.h>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/state/work_text.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/why/explanation.h"

namespace lowtide::tools {
namespace {

using replay::format_timestamp;

constexpr std::size_t kShownCauses = 3;

/// Keeps the first and the last few, which for a chain or a traceback are those that matter.
std::string abridged(const std::vector<std::string>& lines) {
  constexpr std::size_t kHead = 2;
  constexpr std::size_t kTail = 4;
  const bool cuts = lines.size() > kHead + kTail + 1;
  std::string text;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (cuts && index == kHead) text += fmt::format("\n({} more)", lines.size() - kHead - kTail);
    if (cuts && index >= kHead && index < lines.size() - kTail) continue;
    text += (index == 0 ? "" : "\n") + lines[index];
  }
  return text;
}

std::vector<std::string> lines_of(std::string_view text) {
  constexpr std::size_t kLongestLine = 300;
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = text.substr(0, end);
    lines.push_back(line.size() > kLongestLine ? replay::printable(line, kLongestLine)
                                               : std::string(line));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

/// The lowest hold that the coordinator has heard of at a stage.
std::string reported_hold_text(const replay::RunState& state, StageId stage) {
  const auto lowest_hold = [](const replay::PlaceState& place) {
    return std::min(place.report.input_hold, place.report.output_hold);
  };
  const std::vector<replay::PlaceState>& places = state.stage(stage).places;
  const auto place = std::ranges::min_element(places, {}, lowest_hold);
  if (place == places.end() || lowest_hold(*place) >= kPlusInfinity) {
    return "none: no hold is pending or reported here, and the coordinator has yet to move on";
  }
  return fmt::format("none: the coordinator was told of a hold at {} for {}\nsince {}",
                     format_timestamp(lowest_hold(*place)),
                     replay::describe_shard(place->report.place.shard, state),
                     replay::describe(place->reported));
}

std::string running_text(const replay::RunState& state) {
  std::vector<std::string> lines;
  for (NodeId worker = 1; worker <= state.options().all_workers(); ++worker) {
    const std::optional<replay::RunningBundle>& bundle = state.node(worker).bundle;
    if (!bundle) continue;
    lines.push_back(fmt::format("a bundle of {} since {}",
                                replay::label_of(bundle->place.stage, state.stages()),
                                replay::describe(bundle->since)));
  }
  return abridged(lines);
}

}  // namespace

Text Explanation::headline() const {
  Text text;
  if (at_verdict_) {
    text.add(replay::name_of(outcome_->verdict), style_of(outcome_->verdict));
    if (outcome_->grade != replay::Grade::kNone) {
      text.add(fmt::format(" ({})", replay::name_of(outcome_->grade)));
    }
    text.add(": ");
  }
  text.line(fmt::format("{} at step {}, after {}",
                        state_.stages().empty() ? "no job" : replay::name_of(state_.job().state),
                        moment_.step, replay::format_duration(moment_.elapsed_us)));
  if (!outcome_) {
    text.field("verdict", "none: the recording stops short, or is still being written");
  } else if (!at_verdict_) {
    text.field(
        "verdict",
        fmt::format("{}, at step {}{}", replay::name_of(outcome_->verdict), outcome_->steps,
                    outcome_->blame.empty() ? "" : "; " + cause_text(outcome_->blame.front())));
  }
  return text;
}

std::string Explanation::chain_text() const {
  std::vector<std::string> lines;
  for (const replay::Link& link : trail_.links) {
    const replay::StageState& stage = state_.stage(link.stage);
    const char* lead = link.side_input ? "waits for side input " : "waits for ";
    lines.push_back(fmt::format(
        "{}{}: input {}, output {} since step {}", lines.empty() ? "" : lead,
        replay::label_of(link.stage, state_.stages()), format_timestamp(stage.input.value),
        format_timestamp(stage.output.value), stage.output.since.step));
  }
  return abridged(lines);
}

std::string Explanation::owner_text() const {
  const replay::Work* owner = trail_.owner;
  if (owner == nullptr) return reported_hold_text(state_, trail_.links.back().stage);
  return fmt::format(
      "{}\nholds the {} at {} for {}; pending since step {}", replay::describe(*owner, state_),
      replay::name_of(owner->edge()), format_timestamp(owner->hold),
      replay::describe_shard(owner->place.shard, state_), replay::held_since(*owner).step);
}

Text Explanation::text() const {
  Text text = headline();
  const auto field = [&text](std::string_view label, std::string_view value) {
    if (!value.empty()) text.field(label, value);
  };
  for (std::size_t index = 0; index < std::min(blame_.size(), kShownCauses); ++index) {
    const replay::Blame& blame = blame_[index];
    if (index != 0) {
      field("also", cause_text(blame));
    } else {
      field(at_verdict_ ? "cause" : "suspect",
            abridged(lines_of(cause_text(blame) + "\n" + blame.detail)));
    }
  }
  if (!trail_.links.empty()) {
    field("chain", chain_text());
    field("owner", owner_text());
  } else if (blame_.empty() && !state_.stages().empty()) {
    field("chain", "nothing is held: every collection that the job waits for is complete");
  }
  if (!has_ended(state_.job().state)) field("running", running_text(state_));

  std::vector<std::string> moves;
  for (const replay::Transition& transition : last_transitions()) {
    moves.push_back(fmt::format("step {}: {}", transition.stamp.step,
                                replay::describe(transition.moved, state_.stages())));
  }
  field("recent", abridged(moves));
  if (at_verdict_) {
    field("evidence", abridged(outcome_->evidence));
    field("notes", abridged(outcome_->notes));
  }
  if (!blame_.empty()) field("try", replay::advice_for(blame_.front()));
  return text;
}

}  // namespace lowtide::tools
