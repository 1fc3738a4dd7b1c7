// How far a run has come, and where its decisions are told. Every part of the simulator shares it.
#pragma once

#include <exception>

#include "lowtide/sim/world.h"

namespace lowtide::sim {

struct Progress {
  Step step = 0;
  Micros elapsed_us = 0;
  Observer* observer = nullptr;
  /// What World::run throws once the current step ends.
  std::exception_ptr failure{};

  /// Call it in a `catch` block. The first failure stands.
  void fail() {
    if (!failure) failure = std::current_exception();
  }

  /// An observer's exception goes to the caller of World::run, and not through the running task.
  void report(const Decision& decision) {
    try {
      if (observer != nullptr) observer->decided(decision);
    } catch (...) {
      fail();
    }
  }
};

}  // namespace lowtide::sim
