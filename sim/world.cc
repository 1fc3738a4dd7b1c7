// Joins the parts of the simulator, and strikes nodes between steps.
#include "lowtide/sim/world.h"

#include <map>
#include <stdexcept>
#include <utility>

#include "lowtide/engine/seam/check.h"
#include "lowtide/sim/cluster/node.h"
#include "lowtide/sim/internal_error.h"

namespace lowtide::sim {

struct World::Parts {
  /// An Appointment for a time, until it is kept.
  struct Timed {
    const Appointment* appointment;
    Timers::Handle timer;
  };

  Parts(Plan given, Observer* observer) : plan(std::move(given)), progress{.observer = observer} {
    for (const Appointment& appointment : injector.appointments()) {
      if (appointment.fault.at.unit == Moment::Unit::kStep) {
        by_step.emplace(appointment.fault.at.value, &appointment);
      } else {
        by_time.push_back({&appointment, {}});
      }
    }
    set_timers();
    await_turn();
  }

  void set_timers() {
    for (Timed& timed : by_time) {
      if (timed.appointment == nullptr) continue;
      timed.timer = kernel.timers().set(timed.appointment->fault.at.value, [this, &timed] {
        keep(*std::exchange(timed, {}).appointment);
      });
    }
  }

  /// Returns whether it may have anything to do after a later step.
  bool between_steps(NodeId last) {
    if (injector.armed() && in_service(last)) {
      for (const Kind kind : kNodeKinds) {
        const auto strike = injector.chance(kind, last, static_cast<NodeId>(nodes.size()));
        if (strike) inflict(kind, last, *strike);
      }
    }
    while (!by_step.empty() && by_step.begin()->first <= static_cast<std::int64_t>(progress.step)) {
      keep(*by_step.extract(by_step.begin()).mapped());
    }
    if (injector.in_burst() && in_service(last)) strike_in_burst(last);
    if (const auto outage = injector.take_outage()) crash_all(outage->span_us);
    return injector.armed() || !by_step.empty();
  }

  /// Scripted, such a fault is a timer for this very time. So earlier timers go first here too.
  void strike_in_burst(NodeId id) {
    for (const Kind kind : kNodeKinds) {
      const auto fault = injector.draw_in_burst(kind, id, static_cast<NodeId>(nodes.size()));
      if (!fault) continue;
      kernel.timers().fire_until(progress.elapsed_us - 1);
      keep({kind, *fault});
    }
  }

  void crash_all(Micros span_us) {
    kernel.timers().fire_until(progress.elapsed_us - 1);
    for (NodeId id = 0; id < nodes.size(); ++id) {
      keep({Kind::kCrash,
            {.kind = fault::kCrash,
             .entity = id,
             .at = {Moment::Unit::kTime, progress.elapsed_us},
             .amount = span_us}});
    }
  }

  void await_turn() {
    Step next = plan.branch ? plan.branch->step : Kernel::kNoStep;
    if (detours_taken < plan.detours.size())
      next = std::min(next, plan.detours[detours_taken].step);
    kernel.after_step(next, [this] { turn(); });
  }

  void turn() {
    if (plan.branch && progress.step >= plan.branch->step) return take_branch();
    while (detours_taken < plan.detours.size() && plan.detours[detours_taken].step <= progress.step)
      take_detour(plan.detours[detours_taken++].seed);
    await_turn();
  }

  void take_detour(std::uint64_t seed) {
    kernel.ready().branch(seed);
    chooser.reseed(seed);
    injector.begin_detour(seed);
    kernel.resume_between_steps();
  }

  void redirect(const Plan& next) {
    plan.branch = next.branch;
    plan.detours = next.detours;
    await_turn();
    const auto is_gone = [&next](const Appointment* appointment) {
      return appointment != nullptr && std::ranges::count(next.faults, appointment->fault) == 0;
    };
    std::erase_if(by_step, [&](const auto& entry) { return is_gone(entry.second); });
    for (Timed& timed : by_time) {
      if (!is_gone(timed.appointment)) continue;
      kernel.timers().cancel(timed.timer);
      timed.appointment = nullptr;
    }
    injector.keep_only(next.faults);
    chooser.script(next.choices);
    kernel.ready().script(next.deviations);
  }

  void take_branch() {
    kernel.ready().branch(plan.branch->seed);
    plan.branch.reset();
    injector.stop_all();
    chooser.stop();
    by_step.clear();
    for (Timed& timed : by_time) kernel.timers().cancel(timed.timer);
    by_time.clear();
  }

  bool in_service(NodeId id) const { return id < nodes.size() && nodes[id]->in_service(); }

  void keep(const Appointment& appointment) {
    const Fault& fault = appointment.fault;
    if (!in_service(fault.entity)) return;
    progress.report(fault);
    inflict(appointment.kind, fault.entity, {.amount = fault.amount, .peer = fault.peer});
  }

  void inflict(Kind kind, NodeId id, const Strike& strike) {
    if (kind == Kind::kClockSkew) {
      // The offset stays. It is in effect for as long as a clock set back may stand still.
      injector.lasts(nodes[id]->skew_clock(strike.amount));
      return;
    }
    const Micros until_us = injector.lasts(strike.amount);
    if (kind == Kind::kCrash) nodes[id]->crash(until_us);
    if (kind == Kind::kPause) nodes[id]->pause(until_us);
    if (cuts_links(kind)) network.cut(id, strike.peer, until_us);
    if (kind == Kind::kPartition) network.cut(strike.peer, id, until_us);
  }

  void deliver(NodeId to, Envelope envelope) {
    if (to < nodes.size()) nodes[to]->deliver(std::move(envelope));
  }

  void unwind_nodes() {
    for (const auto& node : nodes) node->crash(kForever);
    kernel.unwind_halted();
  }

  InternalError error_for(const CheckFailed& failed) const {
    return InternalError("with seed " + std::to_string(plan.seed) + ", at step " +
                         std::to_string(progress.step) + ", the check " + failed.condition +
                         " failed (" + failed.file + ":" + std::to_string(failed.line) + ")");
  }

  Plan plan;
  Progress progress;
  Injector injector{plan, progress};
  Chooser chooser{plan, progress};
  Kernel kernel{plan, progress, [this](NodeId last) { return between_steps(last); }};
  Network network{progress, kernel.timers(), injector,
                  [this](NodeId to, Envelope envelope) { deliver(to, std::move(envelope)); }};
  Storage storage{progress, kernel, injector};
  std::vector<std::unique_ptr<Node>> nodes;
  std::uint32_t next_spawned_id = 1U << 31U;  ///< Clear of the nodes' numbers.
  std::multimap<std::int64_t, const Appointment*> by_step;
  std::vector<Timed> by_time;
  std::size_t detours_taken = 0;
};

World::World(Plan plan, Observer* observer)
    : parts_(std::make_unique<Parts>(std::move(plan), observer)) {}

World::~World() { parts_->unwind_nodes(); }

NodeId World::add_node(NodeMain main) {
  Parts& parts = *parts_;
  const auto id = static_cast<NodeId>(parts.nodes.size());
  const Surroundings surroundings{parts.plan.start_us, parts.progress, parts.kernel,
                                  parts.network,       parts.storage,  parts.chooser};
  parts.nodes.push_back(std::make_unique<Node>(id, std::move(main), surroundings));
  return id;
}

void World::spawn(std::function<void()> task) {
  const Task* caller = parts_->kernel.current();
  if (caller == nullptr) throw std::logic_error("World::spawn was called outside a task");
  parts_->nodes[caller->node]->start_task(parts_->next_spawned_id++, std::move(task));
}

void World::clear() {
  Parts& parts = *parts_;
  if (parts.kernel.current() != nullptr)
    throw std::logic_error("World::clear was called by a task");
  parts.unwind_nodes();
  parts.nodes.clear();
  parts.network.clear();
  parts.storage.clear();
  parts.injector.forget_effects();
  parts.kernel.timers().clear();
  parts.set_timers();
}

Halt World::run(Step last_step, Micros limit_us) try {
  return parts_->kernel.run(last_step, limit_us);
} catch (const CheckFailed& failed) {
  throw parts_->error_for(failed);
}

bool World::dictate_step(NodeId node, Micros elapsed_us) try {
  return parts_->kernel.dictate_step(node, elapsed_us);
} catch (const CheckFailed& failed) {
  throw parts_->error_for(failed);
}

void World::stop() { parts_->kernel.stop(); }

Step World::step() const { return parts_->progress.step; }

Micros World::elapsed_us() const { return parts_->progress.elapsed_us; }

bool World::healed() const { return parts_->injector.healed() && parts_->kernel.ready().fair(); }

void World::stop_faults() {
  parts_->injector.stop_drawing();
  parts_->kernel.ready().make_fair();
}

void World::draw_burst(std::uint64_t key) {
  parts_->injector.begin_burst(key);
  parts_->kernel.resume_between_steps();
}

void World::redirect(const Plan& plan) { parts_->redirect(plan); }

void World::pass_idle_time(Micros until_us) {
  parts_->progress.elapsed_us = std::max(parts_->progress.elapsed_us, until_us);
}

void World::stretch_idle_time(Micros span_us) { parts_->kernel.stretch_idle_time(span_us); }

void World::post(NodeId to, MessagePtr message) {
  parts_->deliver(to, {kNoNode, std::move(message)});
}

void World::store(const std::vector<Row>& writes) { parts_->storage.write(writes); }

std::uint32_t World::choose(const ChoiceSite& site, std::uint32_t entity, std::uint32_t options) {
  return parts_->kernel.unwinding() ? 0 : parts_->chooser.choose(site, entity, options);
}

const std::vector<OfferedChoice>& World::offered_choices() const {
  return parts_->chooser.offered();
}

std::uint32_t World::add_fault_kind(const FaultKind& kind) {
  if (std::ranges::count(kBuiltInKinds, kind.name) != 0) {
    throw std::invalid_argument("'" + kind.name + "' is one of the simulator's own kinds of fault");
  }
  return static_cast<std::uint32_t>(parts_->injector.add_kind(kind));
}

std::optional<std::int64_t> World::strikes(std::uint32_t kind, std::uint32_t entity) {
  if (kind >= parts_->injector.kinds())
    throw std::invalid_argument("there is no such kind of fault");
  if (parts_->kernel.unwinding()) return {};
  const auto strike = parts_->injector.chance(static_cast<Kind>(kind), entity);
  return strike ? std::optional(strike->amount) : std::nullopt;
}

void World::on_host_stack(const std::function<void()>& action) {
  parts_->kernel.on_host_stack(action);
}

}  // namespace lowtide::sim
