// Small graphs of hand-made stages, and a run that keeps all that the engine said.
#pragma once

#include <gmock/gmock.h>

#include "lowtide/engine/model/codec.h"
#include "lowtide/scenarios/driver/simulation.h"

namespace lowtide::harness {

using Body = std::function<void(Bundle&)>;

inline Stage stage(std::string label, StageKind kind, std::vector<Collection> inputs, Body body) {
  struct Calls final : Processor {
    explicit Calls(Body what) : body(std::move(what)) {}
    void process(Bundle& bundle) override { body(bundle); }
    Body body;
  };
  return {
      .info = {.label = std::move(label), .kind = kind},
      .inputs = std::move(inputs),
      .make_processor = [body = std::move(body)](NodeId) { return std::make_unique<Calls>(body); }};
}

/// Record i has the value i, the key i modulo 5 and the timestamp i seconds. A negative count is
/// endless, and a drain drops what is left of it.
inline Stage numbers(int count, int per_bundle, Micros pause_us = 0) {
  Stage source = stage("Numbers", StageKind::kSplittable, {}, [=](Bundle& bundle) {
    if (count < 0 && bundle.must_truncate()) return;
    int next = bundle.resumed() ? std::stoi(bundle.records()[0].value) : 0;
    for (int left = per_bundle; left > 0 && next != count; --left, ++next) {
      bundle.emit(0, {std::to_string(next % 5), std::to_string(next), next * Millis{1000}});
    }
    if (next == count) return;
    bundle.defer({.record = {.value = std::to_string(next)},
                  .watermark = next * Millis{1000},
                  .delay_us = pause_us,
                  .progress = {.advanced = true, .bounded = count >= 0},
                  .elsewhere = next % 3 == 0});
  });
  source.info.bounded = count >= 0;
  return source;
}

/// Publishes how many records each key had, once its input has ended.
inline Stage count_by_key(StageId input) {
  return stage("Count", StageKind::kStateful, {{input}}, [](Bundle& bundle) {
    for (const Record& record : bundle.records()) {
      bundle.append_state({record.key, {}, "seen"}, "x");
      bundle.set_timer({.cell = {record.key, {}, "end"}, .time = kGlobalWindowEnd});
    }
    while (const std::optional<Timer> timer = bundle.next_timer()) {
      const Cell seen{timer->cell.key, {}, "seen"};
      bundle.publish({seen.key, std::to_string(bundle.read_state(seen).size())});
      bundle.clear_state(seen);
    }
  });
}

inline Stage pass(std::string label, StageId input) {
  return stage(std::move(label), StageKind::kStateless, {{input}}, [](Bundle& bundle) {
    for (Record& record : bundle.records()) bundle.emit(0, std::move(record));
  });
}

inline Graph graph_of(const std::vector<Stage>& stages) {
  Graph graph;
  for (const Stage& each : stages) graph.add(each);
  return graph;
}

class Played : replay::TraceSink {
 public:
  explicit Played(const std::vector<Stage>& stages, const replay::RunSpec& spec = {},
                  JobOptions options = {}) {
    scenarios::Simulation simulation(spec, this);
    simulation.start(graph_of(stages), std::move(options), {}, true);
    const scenarios::JobResult result = simulation.run().value();
    for (const event::Published& each : result.published) {
      published.push_back(each.record.key + "=" + each.record.value);
    }
    outcome = simulation.finish();
  }

  template <typename Kind>
  std::vector<Kind> all() const {
    std::vector<Kind> found;
    for (const Event& each : events) {
      if (const auto* match = std::get_if<Kind>(&each)) found.push_back(*match);
    }
    return found;
  }
  bool reached(const std::string& rare_path) const {
    return outcome.rare_paths.contains(rare_path);
  }
  std::string why() const {
    std::string text = "seed " + std::to_string(outcome.seed);
    for (const replay::Blame& blame : outcome.blame)
      text += "\n" + blame.cause + ": " + blame.detail;
    return text;
  }

  std::vector<Event> events;
  std::vector<std::string> published;
  replay::Outcome outcome;

 private:
  void event(const replay::Stamp& /*stamp*/, const Event& event) override {
    events.push_back(event);
  }
};

inline replay::RunSpec stormy(std::uint64_t seed) {
  return {.plan = {.seed = seed,
                   .scheduling = seed % 2 == 0 ? sim::Scheduling::kUniform : sim::Scheduling::kPct,
                   .draw_faults = true,
                   .draw_choices = true}};
}

inline replay::RunSpec with_fault(sim::Fault fault) {
  return {.plan = {.faults = {std::move(fault)}}};
}

inline sim::Moment at(Micros time_us) { return {sim::Moment::Unit::kTime, time_us}; }

}  // namespace lowtide::harness
