// What the simulator itself costs. Read each figure as a ratio to `bare_fiber_yield` in one run.
#include <benchmark/benchmark.h>

#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>

#include "lowtide/sim/world.h"

namespace lowtide::sim {
namespace {

constexpr Step kBatch = 10000;

/// An iteration is one step of `state.range(0)` nodes that all run `main`.
void time_steps(benchmark::State& state, Scheduling scheduling, const NodeMain& main) {
  World world({.scheduling = scheduling});
  for (std::int64_t node = 0; node < state.range(0); ++node) world.add_node(main);
  while (state.KeepRunningBatch(kBatch)) {
    if (world.run(world.step() + kBatch) != Halt::kStepLimit) state.SkipWithError("it ran dry");
  }
}

/// An iteration is one yield under Boost.Fiber's own round robin.
void bare_fiber_yield(benchmark::State& state) {
  bool done = false;
  std::vector<boost::fibers::fiber> others;
  for (std::int64_t fiber = 1; fiber < state.range(0); ++fiber) {
    others.emplace_back([&done] {
      while (!done) boost::this_fiber::yield();
    });
  }
  while (state.KeepRunningBatch(state.range(0))) boost::this_fiber::yield();
  done = true;
  for (auto& fiber : others) fiber.join();
}
BENCHMARK(bare_fiber_yield)->Arg(8)->Arg(256);

void step(benchmark::State& state, Scheduling scheduling) {
  time_steps(state, scheduling, [](Runtime& runtime) {
    for (;;) runtime.sleep(0);
  });
}
BENCHMARK_CAPTURE(step, fifo, Scheduling::kFifo)->Arg(8)->Arg(256);
BENCHMARK_CAPTURE(step, uniform, Scheduling::kUniform)->Arg(8)->Arg(256);

void message_ring(benchmark::State& state) {
  const auto nodes = static_cast<NodeId>(state.range(0));
  const MessagePtr token = std::make_shared<Message>();
  time_steps(state, Scheduling::kUniform, [&](Runtime& runtime) {
    if (runtime.self() == 0) runtime.send(1, token);
    while (auto envelope = runtime.receive(kForever)) {
      runtime.send((runtime.self() + 1) % nodes, std::move(envelope->message));
    }
  });
}
BENCHMARK(message_ring)->Arg(8)->Arg(256);

void sleeping_tasks(benchmark::State& state) {
  time_steps(state, Scheduling::kUniform, [](Runtime& runtime) {
    for (;;) runtime.sleep(kHour + runtime.self() * kSecond);
  });
}
BENCHMARK(sleeping_tasks)->Arg(8)->Arg(256);

/// An iteration is a whole world, whose tasks either return or are unwound.
void start_and_stop(benchmark::State& state, Micros sleep_us) {
  while (state.KeepRunning()) {
    World world({});
    for (std::int64_t node = 0; node < state.range(0); ++node) {
      world.add_node([sleep_us](Runtime& runtime) { runtime.sleep(sleep_us); });
    }
    world.run(kBatch);
  }
}
BENCHMARK_CAPTURE(start_and_stop, returning, 0)->Arg(100);
BENCHMARK_CAPTURE(start_and_stop, unwound, kForever)->Arg(100);

}  // namespace
}  // namespace lowtide::sim
