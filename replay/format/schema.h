// The fields of everything in a recording, in their order on disk.
//
// Append only. A field or an event that the present format version did not begin with is written
// plainly, never through AsTime, AsWork or AsHash: a reader that skips it would lose its place.
#pragma once

#include "lowtide/replay/compare/results.h"
#include "lowtide/replay/format/predicted.h"

namespace lowtide::replay::format {

// ---- Shapes that never grow, and so have no length.

void serialize(auto& archive, Place& x) { archive(AsStage{x.stage}, x.shard); }
void serialize(auto& archive, Window& x) { archive(AsTime{x.start}, AsTime{x.last}, x.tag); }
void serialize(auto& archive, Pane& x) {
  archive(x.timing, x.first, x.last, x.index, x.nonspeculative_index);
}
void serialize(auto& archive, sim::Moment& x) { archive(x.unit, x.value); }

// ---- The head and the tail

void serialize(auto& archive, Fingerprint& x) { archive.section(x.path, x.size, x.hash); }
void serialize(auto& archive, services::Attribute& x) { archive.section(x.name, x.value); }
void serialize(auto& archive, services::Message& x) {
  archive.section(x.data, x.key, x.attributes, x.at_us, x.time_us, x.partition, x.offset, x.id,
                  x.tombstone, x.pill, x.line);
}
void serialize(auto& archive, services::Feed& x) {
  archive.section(x.name, x.path, x.format, x.messages, x.partitions);
}
void serialize(auto& archive, Input& x) {
  archive.section(x.kind, x.path, x.directory, x.text, x.arguments, x.files, x.recording,
                  Added{x.hosted}, Added{x.feeds}, Added{x.feed_start_us}, Added{x.offline},
                  Added{x.allowed_hosts}, Added{x.classpath});
}
void serialize(auto& archive, Budget& x) { archive.section(x.steps, x.time_us); }
void serialize(auto& archive, sim::Fault& x) {
  archive.section(x.kind, x.entity, x.peer, x.at, x.amount);
}
void serialize(auto& archive, sim::Choice& x) {
  archive.section(x.site, x.entity, x.occurrence, x.value);
}
void serialize(auto& archive, sim::Deviation& x) { archive.section(AsStep{x.step}, x.task); }
void serialize(auto& archive, sim::Branch& x) { archive.section(x.step, x.seed); }
void serialize(auto& archive, sim::Detour& x) { archive.section(x.step, x.seed); }
void serialize(auto& archive, sim::Plan& x) {
  archive.section(x.seed, x.scheduling, x.draw_faults, x.fault_kinds, x.draw_choices, x.faults,
                  x.choices, x.deviations, x.branch, x.start_us, Added{x.revision},
                  Added{x.detours});
}
void serialize(auto& archive, RunSpec& x) {
  archive.section(x.input, x.plan, x.drain, x.cancel, x.until, x.workers, x.mode, x.end_timers,
                  x.retries, x.budget, x.stop_step, IfSet{x.precombine}, Added{x.like},
                  Added{x.true_clock}, Added{x.strict}, Added{x.baseline}, Added{x.keeps_results},
                  Added{x.data_seed}, Added{x.keeps_sink_rows}, Added{x.defect},
                  Added{x.keeps_sights}, Added{x.stops_at_suspicion}, Added{x.pause_step});
}
void serialize(auto& archive, Blame& x) {
  archive.section(x.transform, x.cause, x.detail, x.file, x.line, x.advice, x.suspect);
}
void serialize(auto& archive, UserTransform& x) { archive.section(x.name, x.file, x.line); }
void serialize(auto& archive, Exposure& x) { archive.section(x.transform, x.variation, x.met); }
void serialize(auto& archive, Exploration& x) {
  archive.section(x.drain_us, x.last_fault_us, x.exposures, x.compared);
}
void serialize(auto& archive, Sink& x) { archive.section(x.name, x.count, x.rows); }
void serialize(auto& archive, Sight& x) { archive.section(x.hash, x.step); }
void serialize(auto& archive, Outcome& x) {
  archive.section(x.verdict, x.grade, x.state, x.seed, x.digest, x.steps, x.elapsed_us, x.blame,
                  x.evidence, x.notes, x.faults, x.rare_paths, x.warnings, x.explored, x.transforms,
                  x.results, x.sinks, x.detours, x.sights, x.unproved);
}

// ---- A baseline, within the head

void serialize(auto& archive, ElementSums& x) {
  archive.section(x.count, x.exact, x.stamped, x.shapes, x.fractions, x.tolerance, x.words,
                  x.items);
}
void serialize(auto& archive, WindowContents& x) { archive.section(x.window, x.sums); }
void serialize(auto& archive, ElementSample& x) {
  archive.section(x.hash, x.window, x.text, x.count);
}
void serialize(auto& archive, Contents& x) {
  archive.section(x.windows, x.more_windows, x.samples, x.count, x.informative, x.complete,
                  x.left_out);
}
void serialize(auto& archive, TransformResults& x) {
  archive.section(x.name, x.outputs, x.files, x.may_differ, x.ran_again);
}
void serialize(auto& archive, JobResults& x) { archive.section(x.transforms, x.drained); }
void serialize(auto& archive, Results& x) { archive.section(x.jobs, x.harmless); }

// ---- Entries

void serialize(auto& archive, Observation& x) { archive.section(x.kind, x.value, x.data); }
void serialize(auto& archive, StageInfo& x) {
  archive.section(x.label, x.members, x.kind, x.bounded, x.global_window, x.assertion, x.scripted,
                  x.inputs, x.side_inputs, x.choice_key);
}
void serialize(auto& archive, JobOptions& x) {
  archive.section(x.workers, x.spare_workers, x.shards, x.mode, x.end_timers, x.retries, x.until,
                  x.queue_records, x.silence_us, x.resumed);
}
void serialize(auto& archive, Record& x) {
  archive.section(x.key, x.value, AsTime{x.timestamp}, x.window, x.pane);
}
void serialize(auto& archive, SplitProgress& x) {
  archive.section(x.position, x.advanced, x.bounded, x.remaining, x.cut_short);
}
void serialize(auto& archive, event::JobPlanned& x) { archive.section(x.stages, x.options); }
void serialize(auto& archive, event::JobChanged& x) {
  archive.section(x.state, x.transform, x.message);
}
void serialize(auto& archive, event::ShardAssigned& x) {
  archive.section(x.shard, x.worker, x.epoch);
}
void serialize(auto& archive, event::ShardLoaded& x) { archive.section(x.shard, x.epoch); }
void serialize(auto& archive, event::DrainSeen& /*x*/) { archive.section(); }
void serialize(auto& archive, event::WorkerStopped& x) { archive.section(x.worker); }
void serialize(auto& archive, event::HoldsReported& x) {
  archive.section(x.place, x.epoch, AsTime{x.input_hold}, AsTime{x.output_hold});
}
void serialize(auto& archive, event::WatermarkMoved& x) {
  archive.section(AsStage{x.stage}, x.edge, AsTime{x.value}, x.limit, x.limiter);
}
void serialize(auto& archive, event::BundleStarted& x) { archive.section(x.place, x.attempt); }
void serialize(auto& archive, event::BundleSlept& x) { archive.section(x.place, x.span_us); }
void serialize(auto& archive, event::BundleCommitted& x) {
  archive.section(x.place, x.epoch, x.consumed, x.emitted, x.routed, AsHash{x.output_digest},
                  AsHash{x.state_digest});
}
void serialize(auto& archive, event::BundleFailed& x) {
  archive.section(x.place, x.failure, x.transform, x.message);
}
void serialize(auto& archive, event::PlaceWaiting& x) {
  archive.section(x.place, x.wait, x.side_stage, x.side_window);
}
void serialize(auto& archive, event::ElementsQueued& x) {
  archive.section(AsWork{x.work}, x.place, x.records, AsTime{x.hold}, AsWork{x.message});
}
void serialize(auto& archive, event::ElementsTaken& x) { archive.section(AsWork{x.work}); }
void serialize(auto& archive, event::SideInputStored& x) {
  archive.section(x.place, x.records, AsWork{x.message});
}
void serialize(auto& archive, event::MessageQueued& x) {
  archive.section(AsWork{x.work}, x.place, x.to, x.records, AsTime{x.hold});
}
void serialize(auto& archive, event::MessageAcked& x) { archive.section(AsWork{x.work}); }
void serialize(auto& archive, event::TimerSet& x) {
  archive.section(AsWork{x.work}, x.place, x.key, x.window, x.name, x.domain, AsTime{x.due},
                  AsTime{x.hold});
}
void serialize(auto& archive, event::TimerEnded& x) { archive.section(AsWork{x.work}, x.end); }
void serialize(auto& archive, event::SplitQueued& x) {
  archive.section(AsWork{x.work}, AsLineage{x.lineage}, x.place, AsTime{x.hold}, x.delay_us,
                  x.truncated, x.progress, AsHash{x.digest}, AsWork{x.message});
}
void serialize(auto& archive, event::SplitEnded& x) { archive.section(AsWork{x.work}, x.end); }
void serialize(auto& archive, event::StateChanged& x) {
  archive.section(x.place, x.key, x.window, x.name, x.empty);
}
void serialize(auto& archive, event::PaneFired& x) {
  archive.section(AsStage{x.stage}, x.key, x.window, x.pane, x.records);
}
void serialize(auto& archive, event::RecordsDropped& x) {
  archive.section(x.stage, x.reason, x.records);
}
void serialize(auto& archive, event::Published& x) { archive.section(AsStage{x.stage}, x.record); }
void serialize(auto& archive, event::RarePathReached& x) { archive.section(x.path); }
void serialize(auto& archive, event::CodeObserved& x) { archive.section(x.place, x.activity); }
void serialize(auto& archive, event::CallBlocked& x) {
  archive.section(x.place, x.transform, x.detail, x.file, x.line);
}
// The driver keeps the next two events out of recordings.
void serialize(auto& archive, event::Sighting& x) {
  archive.section(x.collection, x.window, x.timestamp, x.text);
}
void serialize(auto& archive, event::ElementsSeen& x) { archive.section(x.elements); }
void serialize(auto& archive, event::BufferChanged& x) {
  archive.section(x.place, x.key, x.window, x.name, x.reset, x.added);
}
void serialize(auto& archive, event::ServiceCalled& x) {
  archive.section(x.place, x.operation, x.resource, x.count, x.fails);
}

}  // namespace lowtide::replay::format
