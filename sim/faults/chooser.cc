#include "lowtide/sim/faults/chooser.h"

#include "lowtide/sim/faults/swarm.h"
#include "lowtide/sim/random.h"

namespace lowtide::sim {

Chooser::Chooser(const Plan& plan, Progress& progress)
    : progress_(progress), seed_(plan.seed), drawing_(plan.draw_choices) {
  for (const Choice& choice : plan.choices) {
    scripted_[{{key_of(choice.site), choice.entity}, choice.occurrence}] = choice.value;
  }
}

std::uint32_t Chooser::choose(const ChoiceSite& site, std::uint32_t entity, std::uint32_t options) {
  if (options < 2 || (!drawing_ && scripted_.empty())) return 0;

  const SiteAndEntity where{site.hash, entity};
  const auto [tally, first] = tallies_.try_emplace(where);
  if (first && drawing_) tally->second.one_in = choice_rate(seed_, site.hash);
  const std::uint64_t one_in = tally->second.one_in;
  if (one_in == 0 && scripted_.empty()) return 0;
  const std::uint64_t occurrence = tally->second.occurrences++;
  std::uint32_t value = 0;
  if (const auto scripted = scripted_.find({where, occurrence}); scripted != scripted_.end()) {
    value = std::min(scripted->second, options - 1);
  } else if (Random random(seed_, site.hash, entity, occurrence);
             one_in != 0 && random.one_in(one_in)) {
    value = 1 + static_cast<std::uint32_t>(random.below(options - 1));
  }
  if (value != 0) progress_.report(Choice{std::string(site.name), entity, occurrence, value});
  return value;
}

void Chooser::stop() {
  drawing_ = false;
  scripted_.clear();
}

}  // namespace lowtide::sim
