#include "lowtide/engine/cluster/view.h"

namespace lowtide::cluster {
namespace {

/// Whether the next split asked for no delay. It may still wait, if a faster clock has stamped it.
bool split_is_at_hand(const Partition& partition) {
  if (partition.split_queue.empty()) return false;
  const Residual& next = partition.splits.at(partition.split_queue.begin()->second).residual;
  return next.delay_us == 0 && !next.script;
}

}  // namespace

Timestamp View::timer_horizon(StageId stage, TimeDomain domain) const {
  if (domain == TimeDomain::kEvent) return input[stage];
  const bool early = input[stage] == kPlusInfinity && job_.options().end_timers == EndTimers::kFire;
  return early ? kPlusInfinity : processing_us() / kMillisecond;
}

bool View::timer_due(Partition& partition, TimeDomain domain) const {
  const Partition::TimerQueue& queue = partition.queue(domain);
  if (queue.empty()) return false;
  const auto& [place_in_queue, entry] = *queue.begin();
  if (place_in_queue.first > timer_horizon(partition.place.stage, domain)) return false;
  return place_in_queue.first <= processing_us() / kMillisecond ||
         !decode_timer_terms(entry->value()).never_early;
}

bool View::discards_timers(const Partition& partition) const {
  return job_.options().end_timers == EndTimers::kDiscard &&
         input[partition.place.stage] == kPlusInfinity && partition.event_timers.empty() &&
         !partition.processing_timers.empty();
}

WorkId View::due_split(const Partition& partition) const {
  if (draining && !partition.untruncated_splits.empty()) {
    return *partition.untruncated_splits.begin();
  }
  if (partition.split_queue.empty()) return kNoWork;
  const auto [resume_us, id] = *partition.split_queue.begin();
  const std::optional<ScriptTurn>& script = partition.splits.at(id).residual.script;
  return resume_us <= now_us && (!script || script->turn <= script_turn) ? id : kNoWork;
}

bool View::has_work(Partition& partition) const {
  return !partition.ready.empty() || partition.retry || due_split(partition) != kNoWork ||
         timer_due(partition, TimeDomain::kEvent) ||
         timer_due(partition, TimeDomain::kProcessing) || discards_timers(partition);
}

Micros View::next_work_us(const Partition& partition) const {
  if (!partition.split_queue.empty()) {
    const Micros resume_us = partition.split_queue.begin()->first;
    return resume_us > now_us ? resume_us : kForever;
  }
  if (partition.processing_timers.empty() || script_clock_us) return kForever;
  const Timestamp due_ms = partition.processing_timers.begin()->first.first;
  return due_ms < kPlusInfinity ? due_ms * kMillisecond : kForever;
}

std::optional<std::uint32_t> View::missing_side_input(const Partition& partition,
                                                      const Blocked& blocked) const {
  const std::vector<SideInput>& sides = job_.graph().stage(partition.place.stage).side_inputs;
  for (std::uint32_t index = 0; index < sides.size(); ++index) {
    const Window& window = blocked.side_windows[index];
    if (output[sides[index].from.stage] > window.expiry(0)) continue;
    if (sides[index].ready_on_first_pane && partition.side_inputs.contains({index, window})) {
      continue;
    }
    return index;
  }
  return std::nullopt;
}

PlaceReport View::describe(Partition& partition) const {
  PlaceReport report{partition.place, partition.input_holds.earliest(),
                     partition.output_holds.earliest()};
  if (!partition.event_timers.empty()) {
    report.wake_at_input = partition.event_timers.begin()->first.first;
  } else if (!partition.processing_timers.empty() &&
             job_.options().end_timers != EndTimers::kWait) {
    report.wake_at_input = kPlusInfinity;
  }
  // A worker that has heard already has no need to be woken.
  if (report.wake_at_input <= input[partition.place.stage]) report.wake_at_input = kNever;
  report.awaits_side_input = !partition.blocked.empty();
  report.busy = partition.running || partition.unacked_batches > 0 ||
                partition.unadmitted_batches > 0 || !partition.arrived.empty() ||
                has_work(partition) ||
                (script_clock_us && job_.rules() == Rules::kCurrent && split_is_at_hand(partition));
  if (!partition.splits.empty()) {
    if (const auto& script = partition.splits.begin()->second.residual.script) {
      report.script_turn = script->turn;
      report.script_clock_us = script->clock_us;
    }
  }
  return report;
}

}  // namespace lowtide::cluster
