// Two ways to add up a till's takings. One keeps the total in the DoFn, where a crash loses it and
// a retry counts twice; the other keeps it in the engine.
#pragma once

#include "lowtide/scenarios/builder/pipeline.h"
#include "lowtide/scenarios/driver/simulation.h"

namespace takings {

using lowtide::Record;
using lowtide::scenarios::Context;
using lowtide::scenarios::Pipeline;
using lowtide::scenarios::Simulation;

inline lowtide::scenarios::Stream sales(Pipeline& pipeline) {
  return pipeline.create("Sales", {{"till", "5"}, {"till", "7"}, {"till", "30"}});
}

/// Runs the pipeline. The greatest total that it publishes must be 42.
inline void expect_full_total(Simulation& simulation, const Pipeline& pipeline) {
  simulation.start(pipeline.build(), {.workers = 2});
  const lowtide::scenarios::JobResult result = simulation.run().value();
  int total = 0;
  for (const auto& published : result.published) {
    total = std::max(total, std::stoi(published.record.value));
  }
  if (total != 42) {
    simulation.report(lowtide::replay::Verdict::kWrong,
                      {"Total", "wrong-total", "it is " + std::to_string(total) + ", not 42"});
  }
}

inline void add_in_memory(Simulation& simulation) {
  Pipeline pipeline;
  sales(pipeline)
      .stateful("Total",
                [total = 0](const Record& sale, Context& context) mutable {
                  total += std::stoi(sale.value);
                  context.emit(sale.key, std::to_string(total));
                })
      .sink("Out");
  expect_full_total(simulation, pipeline);
}

inline void add_in_the_engine(Simulation& simulation) {
  Pipeline pipeline;
  sales(pipeline).combine("Total", lowtide::scenarios::sum()).sink("Out");
  expect_full_total(simulation, pipeline);
}

}  // namespace takings
