// Answers Runtime::choose. Choices are legal behaviours and not faults, so they never heal.
#pragma once

#include <map>

#include "lowtide/sim/kernel/progress.h"

namespace lowtide::sim {

class Chooser {
 public:
  Chooser(const Plan& plan, Progress& progress);

  std::uint32_t choose(const ChoiceSite& site, std::uint32_t entity, std::uint32_t options);
  /// Every answer from now on is 0.
  void stop();

 private:
  using SiteAndEntity = std::pair<std::uint64_t, std::uint32_t>;

  Progress& progress_;
  std::uint64_t seed_;
  bool drawing_;
  std::map<SiteAndEntity, std::uint64_t> occurrences_;
  std::map<std::pair<SiteAndEntity, std::uint64_t>, std::uint32_t> scripted_;
};

}  // namespace lowtide::sim
