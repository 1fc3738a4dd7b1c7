// The simulator workloads on Lowtide, as its peers have them. Usage: lowtide ring|sleep|world COUNT
#include <limits>
#include <string>

#include "lowtide/sim/world.h"

namespace {

using lowtide::NodeId;
using lowtide::Runtime;
using lowtide::sim::World;

constexpr NodeId kRingNodes = 8;
constexpr int kTasks = 100;
constexpr auto kNoLimit = std::numeric_limits<lowtide::sim::Step>::max();

void ring(long hops) {
  World world({});
  for (NodeId node = 0; node < kRingNodes; ++node) {
    world.add_node([=](Runtime& runtime) {
      for (long lap = 0; lap < hops / kRingNodes; ++lap) {
        if (node == 0) runtime.send(1, std::make_shared<lowtide::Message>());
        runtime.receive(lowtide::kForever);
        if (node != 0) runtime.send((node + 1) % kRingNodes, std::make_shared<lowtide::Message>());
      }
    });
  }
  world.run(kNoLimit);
}

template <typename Task>
void tasks(const Task& task) {
  World world({});
  world.add_node([&](Runtime& runtime) {
    for (int id = 0; id < kTasks; ++id) {
      world.spawn([&runtime, id, task] { task(runtime, id); });
    }
  });
  world.run(kNoLimit);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string work = argv[1];
  const long count = std::stol(argv[2]);
  if (work == "ring") ring(count);
  if (work == "sleep") {
    tasks([count](Runtime& runtime, int id) {
      for (long i = 0; i < count / kTasks; ++i) runtime.sleep((id + 1) * lowtide::kMillisecond);
    });
  }
  for (long world = 0; world < count && work == "world"; ++world) {
    tasks([](Runtime& runtime, int /*id*/) { runtime.sleep(0); });
  }
}
