// Sweeps the lock service for a hang, and bisects it to the step that sealed it.
// Exits 3 if it finds one, and 0 if not. `--fixed` mends the service.
#include <iostream>
#include <limits>
#include <string_view>

#include "lock_service.h"
#include "lowtide/sim/world.h"

namespace {

namespace sim = lowtide::sim;

constexpr int kClients = 3;
constexpr std::uint64_t kSeeds = 2000;
/// If this many fair continuations all hang, under 5% would recover, at 95% confidence.
constexpr std::uint64_t kContinuations = 59;
constexpr sim::Step kNoStepLimit = std::numeric_limits<sim::Step>::max();

/// Prints the faults that strike up to a step.
struct Narrator final : sim::Observer {
  void decided(const sim::Decision& decision) override {
    const auto* fault = std::get_if<sim::Fault>(&decision);
    if (fault == nullptr || world->step() > last_step) return;
    std::cout << "  step " << world->step() << ": " << fault->kind << " of a message from node "
              << fault->entity << '\n';
  }
  const sim::World* world = nullptr;
  sim::Step last_step = 0;
};

/// Returns the steps taken by a run that hangs, or nothing if every client finishes.
std::optional<sim::Step> hang(const sim::Plan& plan, bool fixed, Narrator* narrator = nullptr) {
  int finished = 0;
  sim::World world(plan, narrator);
  if (narrator != nullptr) narrator->world = &world;
  world.add_node([fixed](lowtide::Runtime& runtime) { lock_service::serve(runtime, fixed); });
  for (int client = 0; client < kClients; ++client) {
    world.add_node([&finished](lowtide::Runtime& runtime) {
      lock_service::borrow(runtime);
      ++finished;
    });
  }
  // Faults may hold a client up for as long as they last. After them, a minute is plenty.
  world.run(kNoStepLimit, lowtide::kMinute);
  world.stop_faults();
  while (!world.healed() && finished < kClients) {
    world.run(kNoStepLimit, world.elapsed_us() + lowtide::kSecond);
  }
  world.run(kNoStepLimit, world.elapsed_us() + lowtide::kMinute);
  return finished == kClients ? std::nullopt : std::optional(world.step());
}

bool recovers_from(sim::Plan plan, sim::Step step) {
  for (std::uint64_t seed = 0; seed < kContinuations; ++seed) {
    plan.branch = sim::Branch{step, seed};
    if (!hang(plan, false)) return true;
  }
  return false;
}

/// The first step from which no continuation recovers.
sim::Step bisect(const sim::Plan& plan, sim::Step lost) {
  for (sim::Step saved = 0; lost - saved > 1;) {
    const sim::Step middle = saved + (lost - saved) / 2;
    (recovers_from(plan, middle) ? saved : lost) = middle;
  }
  return lost;
}

}  // namespace

int main(int argc, char** argv) {
  const bool fixed = argc > 1 && std::string_view(argv[1]) == "--fixed";
  sim::Plan plan;
  plan.draw_faults = true;
  plan.fault_kinds = {sim::fault::kDrop, sim::fault::kDuplicate, sim::fault::kReorder};
  for (plan.seed = 0; plan.seed < kSeeds; ++plan.seed) {
    const std::optional<sim::Step> steps = hang(plan, fixed);
    if (!steps) continue;
    Narrator narrator;
    narrator.last_step = bisect(plan, *steps);
    std::cout << "seed " << plan.seed << " hangs, and cannot recover from step "
              << narrator.last_step << " of " << *steps << " on. The faults until then:\n";
    hang(plan, fixed, &narrator);
    return 3;
  }
  std::cout << "no hang in " << kSeeds << " seeds\n";
}
