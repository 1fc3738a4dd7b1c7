// What names one run of a sweep's input.
#pragma once

#include "lowtide/replay/outcome.h"
#include "lowtide/tools/sweep/seeds.h"

namespace lowtide::tools {

/// From this step on, a detour is worth a checkpoint.
inline constexpr sim::Step kFarStep = 500;

struct Route {
  std::uint64_t seed = 0;
  std::vector<sim::Detour> detours{};

  static Route of(const replay::Outcome& outcome) { return {outcome.seed, outcome.detours}; }
  /// From `text()`. Throws InputError.
  static Route parse(const std::string& text);
  /// "7", or "7/120:31,300:41".
  std::string text() const;
  /// No other run of its sweep has this number.
  std::uint64_t number() const { return detours.empty() ? seed : detours.back().seed; }

  friend bool operator==(const Route&, const Route&) = default;
};

/// The seeds themselves or, if there is a list, the routes at those positions in it.
struct Routes {
  Seeds seeds{};
  std::vector<Route> listed{};

  Route at(std::uint64_t index) const {
    return listed.empty() ? Route{seeds.at(index)} : listed.at(seeds.at(index));
  }
};

}  // namespace lowtide::tools
