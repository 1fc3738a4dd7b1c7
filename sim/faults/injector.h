// Decides which chances of a fault are taken: those that the plan scripts and those it draws.
//
// A fault is reported by the number of its chance. Scripted with that number, it strikes through
// the same call at the same point, which is why a run's decisions repeat it. A fault of a burst is
// reported by its time instead, which stays put when shrinking takes earlier decisions away.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <utility>

#include "lowtide/sim/faults/covering.h"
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
  Injector(Plan& plan, Progress& progress);

  /// A name that is already known keeps its number.
  Kind add_kind(const FaultKind& kind);
  std::size_t kinds() const { return kinds_.size(); }
  /// The caller injects and reports them.
  const std::vector<Appointment>& appointments() const { return appointments_; }

  /// Whether any chance could still be taken.
  bool armed() const { return drawing() || in_burst() || scripted_left_ != 0; }

  /// `peer` is a message's receiver. For a partition it is the number of nodes to draw one from.
  std::optional<Strike> chance(Kind kind, std::uint32_t entity, std::uint32_t peer = kAny) {
    if (!armed()) return {};
    KindState& state = kinds_[static_cast<std::size_t>(kind)];
    // If neither holds, neither will again, so the count of chances is no longer needed.
    if (may_draw(state) || !state.scripted.empty()) {
      if (auto strike = consider(kind, state, entity, peer)) return strike;
    }
    if (state.burst.cap == 0 || strikes_nodes(kind)) return {};
    const std::optional<Fault> fault = draw_in_burst(kind, entity, peer);
    if (!fault) return {};
    progress_.report(*fault);
    return Strike{fault->amount};
  }

  /// It replaces a burst that is still going on.
  void begin_burst(std::uint64_t key);
  /// Ends the seed's own faults, but for its bursts, and begins a burst that `seed` alone decides.
  void begin_detour(std::uint64_t seed);
  bool in_burst() const { return progress_.step < burst_end_; }
  /// `chance` calls it for all but the kinds that strike nodes. The caller reports the fault.
  std::optional<Fault> draw_in_burst(Kind kind, std::uint32_t entity, std::uint32_t peer);

  /// Gives the seed's outage once, when it is due. The caller crashes the nodes and reports that.
  std::optional<Outage> take_outage() {
    if (!outage_ || progress_.step < outage_->step || !drawing()) return {};
    return std::exchange(outage_, std::nullopt);
  }

  /// Notes that a fault is in effect for this long, and returns when it ends.
  Micros lasts(Micros span_us);
  void forget_effects() {
    calm_from_us_ = 0;
    burst_end_ = 0;
  }

  bool healed() const;
  void stop_drawing() { horizon_ = burst_end_ = 0; }
  /// Forgets the scripted faults that are not among these.
  void keep_only(const std::vector<Fault>& faults);
  /// Scripted faults too.
  void stop_all();

 private:
  struct Scripted {
    Fault fault;
    std::int64_t chances = 0;  ///< Those that it has matched so far.
  };
  /// Of one kind, at one entity and receiver.
  struct Chances {
    Random draws;
    std::int64_t count = 0;
  };
  struct KindState {
    FaultKind about;
    FaultRate rate;
    FaultRate burst;
    std::vector<Scripted> scripted;
    std::vector<std::optional<Chances>> near_chances;  ///< Of the first few nodes, by position.
    absl::flat_hash_map<std::uint64_t, std::optional<Chances>> far_chances;
  };

  bool drawing() const { return progress_.step < horizon_; }
  bool may_draw(const KindState& state) const { return state.rate.cap != 0 && drawing(); }
  Kind append_kind(FaultKind kind);
  void note_last_moments(const std::vector<Fault>& faults);
  Chances& chances_of(KindState& state, std::uint32_t entity, std::uint32_t receiver) const;
  std::optional<Strike> consider(Kind kind, KindState& state, std::uint32_t entity,
                                 std::uint32_t peer);
  std::optional<Strike> take_scripted(Kind kind, std::uint32_t entity, std::uint32_t receiver);
  bool is_due(const Moment& at, std::int64_t chance) const;

  Plan& plan_;
  Progress& progress_;
  std::vector<KindState> kinds_;
  std::vector<Appointment> appointments_;
  std::size_t scripted_left_ = 0;
  bool stopped_ = false;
  Step horizon_;
  Step burst_end_ = 0;
  std::uint64_t burst_seed_ = plan_.seed;
  std::optional<Outage> outage_ = outage_of(plan_);
  Micros calm_from_us_ = 0;
  // The last step and time for which a fault is scripted.
  std::int64_t last_step_ = -1;
  Micros last_time_us_ = -1;
};

}  // namespace lowtide::sim
