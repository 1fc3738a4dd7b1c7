// Decides which chances of a fault are taken: those that the plan scripts and those it draws.
//
// A fault is reported by the number of its chance. Scripted with that number, it strikes through
// the same call at the same point, which is why a run's decisions repeat it.
#pragma once

#include <map>

#include "lowtide/sim/faults/kinds.h"
#include "lowtide/sim/faults/swarm.h"
#include "lowtide/sim/kernel/progress.h"
#include "lowtide/sim/random.h"

namespace lowtide::sim {

struct Strike {
  std::int64_t amount = 0;
  std::uint32_t peer = kAny;
};

/// A fault that needs no chance, since it names its node and its time or step.
struct Appointment {
  Kind kind{};
  Fault fault{};
};

class Injector {
 public:
  Injector(const Plan& plan, Progress& progress);

  /// A name that is already known keeps its number.
  Kind add_kind(const FaultKind& kind);
  /// The caller injects and reports them.
  const std::vector<Appointment>& appointments() const { return appointments_; }

  /// Whether any chance could still be taken.
  bool armed() const { return drawing() || scripted_left_ != 0; }

  /// `peer` is a message's receiver. For a partition it is the number of nodes to draw one from.
  std::optional<Strike> chance(Kind kind, std::uint32_t entity, std::uint32_t peer = kAny) {
    if (!armed()) return {};
    return consider(kind, entity, peer);
  }

  /// Notes that a fault is in effect for this long, and returns when it ends.
  Micros lasts(Micros span_us);
  void forget_effects() { calm_from_us_ = 0; }

  bool healed() const;
  void stop_drawing() { horizon_ = 0; }
  /// Scripted faults too.
  void stop_all();

 private:
  struct Scripted {
    Fault fault;
    std::int64_t chances = 0;  ///< Those that it has matched so far.
  };
  struct KindState {
    FaultKind about;
    std::uint64_t key = 0;
    FaultRate rate;
    std::vector<Scripted> scripted;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> chances;
  };

  bool drawing() const { return progress_.step < horizon_; }
  std::optional<Strike> consider(Kind kind, std::uint32_t entity, std::uint32_t peer);
  std::optional<Strike> take_scripted(Kind kind, std::uint32_t entity, std::uint32_t receiver);
  bool is_due(const Moment& at, std::int64_t chance) const;

  const Plan& plan_;
  Progress& progress_;
  std::vector<KindState> kinds_;
  std::vector<Appointment> appointments_;
  std::size_t scripted_left_ = 0;
  bool stopped_ = false;
  Step horizon_;
  Micros calm_from_us_ = 0;
  // The last step and time for which a fault is scripted.
  std::int64_t last_step_ = -1;
  Micros last_time_us_ = -1;
};

}  // namespace lowtide::sim
