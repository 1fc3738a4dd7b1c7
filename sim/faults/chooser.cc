#include "lowtide/sim/faults/chooser.h"

#include "lowtide/sim/faults/swarm.h"
#include "lowtide/sim/random.h"

namespace lowtide::sim {
namespace {

// A variation such as a new instance costs many times a bundle, and a loop may take 100,000 rounds
// to be judged. So a site that has been asked this often varies at most one answer in so many.
constexpr std::uint64_t kManyChances = 2'048;
constexpr std::uint64_t kThinnedOneIn = 64;

}  // namespace

Chooser::Chooser(const Plan& plan, Progress& progress)
    : progress_(progress),
      seed_(plan.seed),
      drawing_(plan.draw_choices),
      thins_(plan.revision > 1),
      covering_(plan.revision > 1 && is_covering_seed(plan.seed)) {
  script(plan.choices);
}

void Chooser::script(const std::vector<Choice>& choices) {
  scripted_.clear();
  for (const Choice& choice : choices) {
    scripted_[{{key_of(choice.site), choice.entity}, choice.occurrence}] = choice.value;
  }
}

void Chooser::reseed(std::uint64_t seed) {
  seed_ = seed;
  covering_ = false;
  for (auto& [where, tally] : tallies_) tally.factor = factor_for(where);
}

std::uint32_t Chooser::choose(const ChoiceSite& site, std::uint32_t entity, std::uint32_t options) {
  if (options < 2 || (!drawing_ && scripted_.empty())) return 0;

  const SiteAndEntity where{site.hash, entity};
  const auto [entry, first] = tallies_.try_emplace(where);
  Tally& tally = entry->second;
  if (first) {
    tally = {.factor = factor_for(where), .index = offered_.size()};
    offered_.push_back({std::string(site.name), entity});
  }
  const std::uint64_t occurrence = tally.occurrences++;
  if (tally.factor.early_one_in == 0 && scripted_.empty()) return 0;
  const auto scripted = scripted_.empty() ? scripted_.end() : scripted_.find({where, occurrence});
  const std::uint32_t value = scripted != scripted_.end()
                                  ? std::min(scripted->second, options - 1)
                                  : draw(where, tally.factor, occurrence, options);
  if (value == 0) return 0;
  offered_[tally.index].varied = true;
  progress_.report(Choice{std::string(site.name), entity, occurrence, value});
  return value;
}

Factor Chooser::factor_for(SiteAndEntity where) const {
  if (!drawing_) return {};
  if (covering_) return factor_of(seed_, where.first, where.second);
  const std::uint64_t one_in = choice_rate(seed_, where.first);
  return {one_in, one_in};
}

std::uint32_t Chooser::draw(SiteAndEntity where, const Factor& factor, std::uint64_t occurrence,
                            std::uint32_t options) const {
  if (factor.early_one_in == 0) return 0;
  if (covering_ && occurrence == 0)
    return 1 + static_cast<std::uint32_t>(factor.turn % (options - 1));
  Random random(seed_, where.first, where.second, occurrence);
  std::uint64_t one_in = occurrence < Factor::kEarly ? factor.early_one_in : factor.late_one_in;
  if (thins_ && occurrence >= kManyChances) one_in = std::max(one_in, kThinnedOneIn);
  if (!random.one_in(one_in)) return 0;
  return 1 + static_cast<std::uint32_t>(random.below(options - 1));
}

void Chooser::stop() {
  drawing_ = false;
  scripted_.clear();
}

}  // namespace lowtide::sim
