// Spreads bursts of faults over a job's whole life, and aims them at its turning points.
//
// A job's length is not known beforehand. So of each kind of moment, one in each doubling of their
// count may get a burst: the first, one of the next two, one of the next four, and so on. The last
// half of a job of any length therefore gets its share, and the cost grows only as a logarithm.
#pragma once

#include <array>

#include "lowtide/engine/events/events.h"
#include "lowtide/sim/world.h"

namespace lowtide::scenarios {

class FaultBursts {
 public:
  FaultBursts(const sim::Plan& plan, sim::World& world)
      : world_(world), seed_(plan.seed), drawing_(plan.draw_faults && plan.revision > 1) {}

  void event(const Event& event);
  /// At each of the judge's periodic reviews, which mark how long the job has run.
  void review() { pass(Moment::kReview); }
  /// As a drain or a cancel is ordered, before any node hears of it.
  void order() { pass(Moment::kOrder); }
  /// No burst begins while the judge waits for the world to heal.
  void keep_calm(bool calm) { calm_ = calm; }

 private:
  enum class Moment : std::uint8_t { kReview, kSplitEnd, kPane, kTimer, kOrder, kStop };

  void pass(Moment moment);

  sim::World& world_;
  std::uint64_t seed_;
  bool drawing_;
  bool calm_ = false;
  std::array<std::uint64_t, 6> counts_{};
};

}  // namespace lowtide::scenarios
