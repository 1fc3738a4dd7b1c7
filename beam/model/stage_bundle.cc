#include "lowtide/beam/model/stage_bundle.h"

#include "lowtide/engine/windowing/pane_values.h"

namespace lowtide::beam {
namespace {

constexpr ChoiceSite kMergeTreeSite("merge-tree");
constexpr ChoiceSite kThreadOrderSite("thread-order");
enum MergeTree : std::uint8_t { kAllAtOnce, kOneByOne, kInPairs, kIntoANewOne, kMergeTrees };

std::vector<MergeCall> merge_in_pairs(std::uint32_t accumulators) {
  std::vector<MergeCall> calls;
  for (std::uint32_t first = 0, end = accumulators; end - first > 1;) {
    for (; first < end; ++first) {
      MergeCall& call = calls.emplace_back(MergeCall{first});
      if (first + 1 < end) call.emplace_back(++first);
    }
    end = accumulators + static_cast<std::uint32_t>(calls.size());
  }
  return calls;
}

}  // namespace

StageBundle::StageBundle(JobContext& job, Bundle& bundle)
    : job_(job),
      stage_(job.stages[bundle.place().stage]),
      bundle_(bundle),
      records_(bundle.records()) {
  switch (stage_.head->role) {
    case Role::kTestStream:
      records_ = play_turn(bundle, job.scripts.at(place().stage));
      break;
    case Role::kFlatten:
      if (stage_.inputs.empty()) records_ = {};
      break;
    case Role::kGroup:
      take_panes();
      break;
    case Role::kStateful:
      records_ = keyed_.emplace(job, stage_, bundle).admit_records();
      break;
    case Role::kSplittable:
      restriction_.emplace(job, stage_, bundle);
      break;
    default:
      break;
  }
}

void StageBundle::take_panes() {
  JobContext::Keys& keys = job_.keys[place().stage];
  for (Record& pane : bundle_.records()) {
    if (!keys.first) keys.first = pane.key;
    keys.several = keys.several || pane.key != *keys.first;
    const bool closing = pane.pane.last && pane.pane.timing == PaneTiming::kLate;
    if (job_.profile.empty_panes_as_asked && !job_.pipeline.sdk().empty_panes_as_asked &&
        (pane.value.empty() || closing)) {
      job_.differences.insert(Difference::kEmptyPane);
    }
    // The grouping's order is stored with the pane, but a retry may read the group in another.
    if (count_values(pane.value) > 1) vary_value_order(bundle_, pane.value);
  }
  if (groups_only_iterable()) job_.differences.insert(Difference::kIterableGroup);
}

bool StageBundle::has_work() { return !records_.empty() || (keyed_ && keyed_->has_callback()); }

// The grouping of a combine is the runner's own, and the user never sees its panes.
bool StageBundle::groups_only_iterable() const {
  return job_.profile.groups_only_iterable && !stage_.head->attached;
}

std::vector<MergeCall> StageBundle::merge_calls(std::uint32_t accumulators) {
  if (!merge_tree_) merge_tree_ = bundle_.choose(kMergeTreeSite, kMergeTrees);
  if (accumulators == 0) return {{std::nullopt}};
  if (merge_tree_ == kInPairs) return merge_in_pairs(accumulators);
  std::vector<MergeCall> calls;
  if (merge_tree_ == kOneByOne) {
    for (std::uint32_t next = 1; next < accumulators; ++next) {
      calls.push_back({next == 1 ? 0 : accumulators + next - 2, next});
    }
    return calls;
  }
  MergeCall& all = calls.emplace_back(merge_tree_ == kIntoANewOne ? 1 : 0);
  for (std::uint32_t next = 0; next < accumulators; ++next) all.emplace_back(next);
  return calls;
}

std::uint32_t StageBundle::next_thread(std::uint32_t ready) {
  return bundle_.choose(kThreadOrderSite, ready);
}

std::vector<Bytes> StageBundle::side_input(std::uint32_t index, const Window& side_window) {
  const View& view = stage_.side_inputs.at(index);
  const bool one_key = view.pane_reader() && !job_.keys[*view.pane_reader()].several;
  return view.read(bundle_.side_input(index, view.kept_under(side_window)), one_key);
}

bool StageBundle::must_refresh_side_inputs() {
  const auto changes = [](const View& view) { return view.has_firings() && !view.windowed(); };
  if (std::ranges::none_of(stage_.side_inputs, changes)) return false;
  if (job_.profile.sdk_may_keep_side_inputs) job_.differences.insert(Difference::kKeptSideInput);
  return !job_.profile.sdk_may_keep_side_inputs;
}

KeyedBundle& StageBundle::keyed() {
  if (!keyed_) throw std::logic_error("the stage has no state");
  return *keyed_;
}

RestrictionBundle& StageBundle::restriction() {
  if (!restriction_) throw std::logic_error("the stage has no restriction");
  return *restriction_;
}

void StageBundle::publish_metrics(Bytes updates) {
  bundle_.publish({Bytes(kMetricsKey), std::move(updates)});
}

void StageBundle::assertion_ran(StepId step) {
  for (const Step* operation : stage_.operations) {
    if (operation->id == step) bundle_.publish({Bytes(kAssertionRanKey), operation->assertion});
  }
}

services::Call StageBundle::begin_call(scenarios::ServiceRequest request) {
  const services::Call call = scenarios::begin_call(job_.services, bundle_, std::move(request));
  met_failed_call_ = met_failed_call_ || call.failure != services::Call::Failure::kNone;
  tell(event::CodeObserved{place(), event::Activity::kReadOutside});
  return call;
}

void StageBundle::sleep(const Sleep& sleep) {
  Sleep now = sleep;
  if (keyed_ && now.step == stage_.head->id) now.taken += keyed_->callbacks();
  const auto last = last_sleeps_.find(now.step);
  if (last == last_sleeps_.end() ? !last_sleeps_.empty() : last->second.taken != now.taken) {
    tell(event::CodeObserved{place(), event::Activity::kTookElement});
  } else if (last != last_sleeps_.end() && last->second.emitted != now.emitted) {
    tell(event::CodeObserved{place(), event::Activity::kEmitted});
  }
  last_sleeps_[now.step] = now;
  bundle_.sleep(now.span_us);
  if (restriction_) restriction_->slept(now.span_us);
}

void StageBundle::finish() {
  if (keyed_) keyed_->finish();
}

}  // namespace lowtide::beam
