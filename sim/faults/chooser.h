// Answers Runtime::choose. Choices are legal behaviours and not faults, so they never heal.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "lowtide/sim/faults/covering.h"
#include "lowtide/sim/kernel/progress.h"

namespace lowtide::sim {

class Chooser {
 public:
  Chooser(const Plan& plan, Progress& progress);

  std::uint32_t choose(const ChoiceSite& site, std::uint32_t entity, std::uint32_t options);
  void script(const std::vector<Choice>& choices);
  /// From now on, this seed decides which sites vary, and how.
  void reseed(std::uint64_t seed);
  /// Every answer from now on is 0.
  void stop();
  const std::vector<OfferedChoice>& offered() const { return offered_; }

 private:
  using SiteAndEntity = std::pair<std::uint64_t, std::uint32_t>;
  struct Tally {
    Factor factor;
    std::uint64_t occurrences = 0;
    std::size_t index = 0;  ///< In `offered_`.
  };

  Factor factor_for(SiteAndEntity where) const;
  std::uint32_t draw(SiteAndEntity where, const Factor& factor, std::uint64_t occurrence,
                     std::uint32_t options) const;

  Progress& progress_;
  std::uint64_t seed_;
  bool drawing_;
  bool thins_;
  bool covering_;
  std::vector<OfferedChoice> offered_;
  absl::flat_hash_map<SiteAndEntity, Tally> tallies_;
  absl::flat_hash_map<std::pair<SiteAndEntity, std::uint64_t>, std::uint32_t> scripted_;
};

}  // namespace lowtide::sim
