#include "lowtide/beam/model/keyed_bundle.h"

#include <fmt/core.h>

#include <utility>

#include "lowtide/engine/model/codec.h"

namespace lowtide::beam {
namespace {

/// The first number of a timer's payload.
enum Purpose : std::uint8_t { kUser, kExpirationCallback, kCleanup, kSortedInput };

/// Programs set timers at a window's `end`, which is 1 ms past its last timestamp. Those still
/// find its state, as under Beam's StatefulDoFnRunner.
constexpr Millis kCleanupDelayMs = 1;

Bytes payload_for(Purpose purpose) {
  Bytes payload;
  Encoder(payload).number(purpose);
  return payload;
}

}  // namespace

KeyedBundle::KeyedBundle(JobContext& job, const FusedStage& stage, Bundle& bundle)
    : job_(job),
      step_(*stage.head),
      bundle_(bundle),
      lateness_ms_(job.pipeline.collection(stage.entry()).windowing.allowed_lateness_ms) {}

std::span<Record> KeyedBundle::admit_records() {
  const std::span<Record> all = bundle_.records();
  const auto too_late = [this](const Record& record) {
    const Timestamp deadline =
        step_.time_sorted_input ? shifted(record.timestamp, lateness_ms_) : expiry(record.window);
    return bundle_.input_watermark() > deadline;
  };
  const std::size_t dropped = std::ranges::remove_if(all, too_late).size();
  if (dropped != 0) {
    bundle_.note(event::RecordsDropped{bundle_.place().stage, event::DropReason::kWindowExpired,
                                       static_cast<std::uint32_t>(dropped)});
  }
  const std::span<Record> kept = all.first(all.size() - dropped);
  std::set<KeyAndWindow> windows;
  for (const Record& record : kept) {
    if (step_.time_sorted_input) hold_for_sorting(record);
    if (step_.on_window_expiration && windows.emplace(record.key, record.window).second) {
      bundle_.set_timer({.cell = {record.key, record.window, "(window expiration)"},
                         .time = shifted(expiry(record.window), kCleanupDelayMs),
                         .hold = record.window.last,
                         .payload = payload_for(kExpirationCallback)});
    }
  }
  return step_.time_sorted_input ? std::span<Record>() : kept;
}

// Each timestamp has a cell and a timer of its own, so the order of timers does the sorting.
void KeyedBundle::hold_for_sorting(const Record& record) {
  const Cell cell{record.key, record.window, fmt::format("(input at {})", record.timestamp)};
  Bytes encoded;
  Encoder(encoded).record(record);
  bundle_.append_state(cell, encoded);
  bundle_.set_timer({.cell = cell,
                     .time = std::min(shifted(record.timestamp, lateness_ms_), expiry(cell.window)),
                     .hold = record.timestamp,
                     .payload = payload_for(kSortedInput)});
}

// ---- Timers

Cell KeyedBundle::cell_of(const UserTimer& timer) const {
  const std::string& name = step_.timer_families.at(timer.family).name;
  return {timer.key, timer.window, timer.tag.empty() ? name : name + "['" + timer.tag + "']"};
}

void KeyedBundle::set_timer(const UserTimer& timer, std::string readable_key) {
  Timer set{.cell = cell_of(timer),
            .domain = step_.timer_families.at(timer.family).domain,
            .time = timer.time,
            .hold = timer.hold,
            .payload = payload_for(kUser),
            .readable_key = std::move(readable_key)};
  Encoder(set.payload).number(timer.family).bytes(timer.tag).integer(timer.time);
  if (set.domain == TimeDomain::kProcessing) {
    set.time = shifted(timer.time, -job_.clock_offset_us / kMillisecond);
    // A runner that fires timers early at the end lets its clock run on meanwhile. A timer that
    // sets itself again until a deadline would spin until then, and so here it waits.
    set.never_early = in_processing_timer_ && bundle_.input_watermark() >= kPlusInfinity;
    if (job_.profile.batch_end_timers) job_.differences.insert(Difference::kEndTimers);
  } else if (job_.pipeline.sdk().timers_fire_at_watermark) {
    // The Python SDK puts the global window's last timestamp just short of the engine's.
    if (set.time == kGlobalWindowEnd - 1) set.time = kGlobalWindowEnd;
    // At its last timestamp a window may still get elements, so that timer waits for them.
    set.inclusive = set.time != timer.window.last;
  }
  bundle_.set_timer(std::move(set));
}

bool KeyedBundle::has_callback() {
  while (!next_ && !takes_no_more_timers_) {
    std::optional<Timer> timer = bundle_.next_timer();
    if (!timer) break;
    next_ = fire(std::move(*timer));
  }
  return next_.has_value();
}

std::optional<Callback> KeyedBundle::next_callback() {
  if (has_callback()) ++callbacks_;
  return std::exchange(next_, std::nullopt);
}

std::optional<Callback> KeyedBundle::fire(Timer timer) {
  const Cell& cell = timer.cell;
  in_processing_timer_ = timer.domain == TimeDomain::kProcessing;
  switch (Decoder(timer.payload).number()) {
    case kCleanup:
      expired_.emplace(cell.key, cell.window);
      return std::nullopt;
    case kExpirationCallback:
      return WindowExpiration{cell.key, cell.window};
    case kSortedInput: {
      const Bytes encoded = bundle_.read_state(cell);
      bundle_.clear_state(cell);
      std::vector<Record> records;
      for (Decoder in(encoded); !in.done();) records.push_back(in.record());
      return records;
    }
    default:
      return fire_user_timer(std::move(timer));
  }
}

std::optional<Callback> KeyedBundle::fire_user_timer(Timer timer) {
  const Window& window = timer.cell.window;
  const bool late = !window.is_global() && bundle_.input_watermark() > expiry(window);
  if (late && timer.domain == TimeDomain::kProcessing && !job_.profile.late_timers_fire) {
    job_.differences.insert(Difference::kLateTimer);
    return std::nullopt;
  }
  if (late && expired_.contains({timer.cell.key, window})) {
    // The SDK keeps state in memory until its bundle ends. The next bundle will find none.
    bundle_.set_timer(std::move(timer));
    takes_no_more_timers_ = true;
    return std::nullopt;
  }
  const auto is_empty = [&](const std::string& name) {
    return bundle_.read_state({timer.cell.key, window, name}).empty();
  };
  if (late && std::ranges::all_of(step_.states, is_empty)) emptied_.emplace(timer.cell.key, window);
  Decoder in(timer.payload);
  in.number();
  return UserTimer{timer.cell.key,          window,       in.number32(),
                   std::string(in.bytes()), in.integer(), timer.hold};
}

// ---- State

void KeyedBundle::append(const Cell& cell, std::string_view bytes) {
  bundle_.append_state(cell, bytes);
  schedule_cleanup(cell.key, cell.window);
}

void KeyedBundle::buffered(const Cell& cell, bool reset, std::uint32_t added) {
  if (emptied_.contains({cell.key, cell.window})) reset = false;
  bundle_.note(
      event::BufferChanged{bundle_.place(), cell.key, cell.window, cell.name, reset, added});
}

// As on production runners, the global window has no cleanup: its state lasts until the job ends.
void KeyedBundle::schedule_cleanup(const Bytes& key, const Window& window) {
  if (window.is_global() || expired_.contains({key, window})) return;
  if (!cleanups_scheduled_.emplace(key, window).second) return;
  const Millis delay_ms = kCleanupDelayMs + (step_.on_window_expiration ? 1 : 0);
  bundle_.set_timer({.cell = {key, window, "(window cleanup)"},
                     .time = shifted(expiry(window), delay_ms),
                     .payload = payload_for(kCleanup)});
}

void KeyedBundle::finish() {
  for (const auto& [key, window] : expired_) {
    for (const std::string& name : step_.states) bundle_.expire_state({key, window, name});
  }
}

}  // namespace lowtide::beam
