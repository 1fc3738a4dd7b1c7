// A short trace with every kind of entry, and no field at its default.
//
// kept/*/every-entry.ltr hold this very trace as each format version wrote it. Add a field or an
// event in a test of its own, not here.
#pragma once

#include "lowtide/replay/format/writer.h"

namespace lowtide::replay {

inline RunSpec sample_spec() {
  RunSpec spec;
  spec.input = {"scenario",       "a.yaml",     "/data",
                "pipeline: []\n", {"--n", "3"}, {{"in.txt", 12, 99}}};
  spec.plan.seed = ~std::uint64_t{0};
  spec.plan.scheduling = sim::Scheduling::kPct;
  spec.plan.draw_faults = spec.plan.draw_choices = true;
  spec.plan.fault_kinds = {"crash"};
  spec.plan.faults = {{"partition", 1, 2, {sim::Moment::Unit::kStep, 7}, kSecond}};
  spec.plan.choices = {{"bundle-size", 1, 4, 2}};
  spec.plan.deviations = {{9, 3}};
  spec.plan.branch = sim::Branch{40, 41};
  spec.plan.start_us = kDay;
  spec.plan.revision = 1;
  spec.drain = sim::Moment{sim::Moment::Unit::kTime, kMinute};
  spec.cancel = sim::Moment{sim::Moment::Unit::kStep, 500};
  spec.until = {"Count"};
  spec.workers = 3;
  spec.mode = Mode::kBatch;
  spec.end_timers = EndTimers::kDiscard;
  spec.retries = RetryPolicy::kForever;
  spec.budget = {1000, kHour};
  return spec;
}

inline Outcome sample_outcome() {
  return {Verdict::kHang,
          Grade::kLivelock,
          JobState::kDraining,
          5,
          0xfeedfacecafebeef,
          90,
          kHour,
          {{"Read", "source-not-stopped", "two\nlines"}},
          {"it repeats"},
          {"a note"},
          {{"crash", 2}},
          {{"stop-resent", 1}}};
}

inline event::JobPlanned sample_job() {
  return {{{"Read", {}, StageKind::kSplittable, false, false, false, true, {}, {}},
           {"Count", {"Map", "Count"}, StageKind::kGrouping, true, true, true, false, {0}, {0}}},
          {2, 1, 4, Mode::kBatch, EndTimers::kFire, RetryPolicy::kForever, {1}, 50, kSecond}};
}

inline std::vector<Entry> sample_entries() {
  using namespace event;  // NOLINT(google-build-using-namespace): all of them are listed.
  const Place place{1, 3};
  const Window window{60000, 119999, "tag"};
  const Pane pane{PaneTiming::kLate, false, false, 3, -1};
  constexpr WorkId kWork = 0x0003000100000007;
  const std::vector<Event> events = {
      sample_job(),
      JobChanged{JobState::kFailed, "Map", "Traceback\nValueError: no\n"},
      ShardAssigned{3, 2, 5},
      ShardLoaded{3, 5},
      DrainSeen{},
      WorkerStopped{2},
      HoldsReported{place, 5, 1714564800250, kGlobalWindowEnd},
      WatermarkMoved{1, Edge::kOutput, 90000, Limit::kShard, 3},
      BundleStarted{place, 2},
      BundleSlept{place, kForever},
      BundleCommitted{place, 5, 1, 2, 3, ~std::uint64_t{0}, 17},
      BundleFailed{place, Failure::kTransient, "Map", "try again"},
      PlaceWaiting{place, Wait::kSideInput, 1, window},
      ElementsQueued{kWork, place, 4, std::numeric_limits<Timestamp>::min(), kWork - 3},
      ElementsTaken{kWork},
      SideInputStored{place, 6, 1},
      MessageQueued{~WorkId{0}, place, {0, 1}, 2, std::numeric_limits<Timestamp>::max()},
      MessageAcked{~WorkId{0}},
      TimerSet{kWork + 1, place, "k\xff", window, "flush", TimeDomain::kProcessing, -5, 60000},
      TimerEnded{kWork + 1, TimerEnd::kDiscarded},
      SplitQueued{kWork + 2, kWork, place, 7, kSecond, true, {"offset 2", true, false, 0.1}, 8, 5},
      SplitEnded{kWork + 2, SplitEnd::kDrained},
      StateChanged{place, "k", window, "buffer", true},
      PaneFired{1, "k", window, pane, 9},
      RecordsDropped{1, DropReason::kTriggerFinished, 2},
      Published{1, {"k", std::string(300, 'v'), 119999, window, pane}},
      RarePathReached{RarePath::kStopResent},
  };
  std::vector<Entry> entries;
  for (const Event& one : events) {
    const std::size_t n = entries.size();
    const auto node = static_cast<NodeId>(n == 0 ? kNoNode : n / 2 % 4);
    entries.push_back({{n / 2 * 3, static_cast<Micros>(n / 2 * 150 + n / 9 * 1000000), node}, one});
  }
  const Stamp late{80, kHour, kNoNode};
  entries.push_back({late, sim::Decision(sample_spec().plan.faults[0])});
  entries.push_back({late, sim::Decision(sample_spec().plan.choices[0])});
  entries.push_back({late, sim::Decision(sim::Deviation{81, 2})});
  entries.push_back({late, Observation{3, -9, std::string("a\0b", 3)}});
  return entries;
}

/// The bytes of a complete recording, with a frame for every five entries.
inline Bytes record_in_memory(const std::vector<Entry>& entries) {
  Bytes bytes;
  RecordingWriter writer([&](std::string_view more) { bytes += more; });
  writer.begin(sample_spec());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i].send_to(writer);
    if (i % 5 == 4) writer.flush();
  }
  writer.end(sample_outcome());
  return bytes;
}

}  // namespace lowtide::replay
