#include "lowtide/beam/java/native/pipeline_reader.h"

namespace lowtide::beam::java {
namespace {

TimestampTransform read_timestamp_transform(Decoder& in) {
  return {in.integer(), in.integer(), in.integer()};
}

Trigger read_trigger(Decoder& in) {
  const auto kind = read_enum<Trigger::Kind>(in);
  if (kind == Trigger::Kind::kAfterProcessingTime) {
    return after_processing_time(read_list(in, read_timestamp_transform));
  }
  return {kind, read_list(in, read_trigger), in.integer()};
}

std::pair<CollectionId, CollectionSpec> read_collection(Decoder& in) {
  return {read_text(in),
          {read_flag(in),
           {.trigger = read_trigger(in),
            .accumulating = read_flag(in),
            .allowed_lateness_ms = in.integer(),
            .output_time = read_enum<OutputTime>(in),
            .global = read_flag(in),
            .merging = read_flag(in),
            .session_gap_ms = read_optional(in, &Decoder::integer),
            .empty_on_time_pane = read_flag(in),
            .empty_closing_pane = read_flag(in)}}};
}

SideInputSpec read_side_input(Decoder& in) { return {read_text(in), read_flag(in)}; }

TimerFamily read_timer_family(Decoder& in) {
  return {read_text(in), read_flag(in) ? TimeDomain::kEvent : TimeDomain::kProcessing};
}

StreamEvent read_stream_event(Decoder& in) {
  return {read_list(in, read_record), in.integer(), in.integer()};
}

scenarios::PubSubRead read_pubsub_read(Decoder& in) {
  return {read_text(in), read_text(in), read_text(in)};
}

Step read_step(Decoder& in) {
  return {.id = in.number32(),
          .role = read_enum<Role>(in),
          .label = read_text(in),
          .inputs = read_list(in, read_text),
          .outputs = read_list(in, read_text),
          .side_inputs = read_list(in, read_side_input),
          .states = read_list(in, read_text),
          .timer_families = read_list(in, read_timer_family),
          .events = read_list(in, read_stream_event),
          .assertion = read_text(in),
          .attached = read_flag(in),
          .assigns_windows = read_flag(in),
          .on_window_expiration = read_flag(in),
          .time_sorted_input = read_flag(in),
          .stable_input = read_flag(in),
          .topic_read = read_optional(in, read_pubsub_read).value_or(scenarios::PubSubRead{})};
}

Pipeline::Transform read_transform(Decoder& in) {
  if (!read_flag(in)) return read_step(in);
  return Combine{read_list(in, read_step), read_step(in), read_step(in), read_step(in),
                 read_step(in)};
}

AppliedTransform read_applied(Decoder& in) {
  return {{read_text(in), read_text(in), in.number32()},
          read_list(in, read_text),
          read_flag(in),
          read_text(in)};
}

void write_coding(Encoder& out, const Coding& coding) {
  out.bytes(coding.collection).number(coding.keyed ? 1 : 0);
}

}  // namespace

Pipeline read_pipeline(Decoder& in) {
  const auto collections = read_list(in, read_collection);
  return {{collections.begin(), collections.end()},
          read_list(in, read_transform),
          read_flag(in),
          read_text(in),
          {.empty_panes_as_asked = true},
          read_list(in, read_applied)};
}

void write_plan(Encoder& out, const Job& job) {
  out.number(job.stages().size());
  for (const FusedStage& stage : job.stages()) {
    out.number(stage.head->id).bytes(stage.label()).bytes(stage.entry());
    write_coding(out, stage.coding);
    out.number(stage.operations.size());
    for (const Step* step : stage.operations) out.number(step->id);
    out.number(stage.outputs.size());
    for (const StageOutput& output : stage.outputs) {
      write_coding(out.bytes(output.collection), output.coding);
    }
  }
  scenarios::Simulation& simulation = job.simulation();
  out.number(job.user_collections().size());
  for (const auto& [id, it] : job.user_collections()) {
    const bool compared =
        simulation.spec().inspects_elements() && simulation.warnings().results().wants(it.number);
    out.bytes(id).numbers(it.number, compared, it.is_result, it.before_windowing);
  }
}

}  // namespace lowtide::beam::java
