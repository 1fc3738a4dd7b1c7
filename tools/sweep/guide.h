// Chooses the runs of a guided sweep from what the earlier ones reached.
//
// For each sight it keeps a lead: one run that reached it, and the step. Most runs follow a lead as
// far as that step and then take a detour, and leads to rare sights are followed most. This is the
// method of Go-Explore (Ecoffet and others, Nature 590, 2021). Runs are chosen a round at a time,
// and a round's size depends only on the count of runs so far. So what is found does not depend on
// how many runs are made at once, or on where a sweep was interrupted.
#pragma once

#include <deque>

#include "lowtide/tools/sweep/route.h"

namespace lowtide::tools {

class Guide {
 public:
  /// What is left of the current round, or else a new one. `seeds` number the runs, and `done` of
  /// them have been made.
  Routes next_runs(const Seeds& seeds, std::uint64_t done);
  /// Takes the outcome of the first of those.
  void learn(const replay::Outcome& outcome);

  std::size_t sights() const { return leads_.size(); }
  /// For the report of several shards, which cannot be resumed.
  void merge(const Guide& other);

  /// Each is a line of text, for a report. `restore` throws InputError.
  std::vector<std::string> saved_leads() const;
  std::vector<std::string> saved_round() const;
  static Guide restore(const std::vector<std::string>& leads,
                       const std::vector<std::string>& round);

 private:
  struct Lead {
    Route route{};
    sim::Step step = 0;
    std::uint64_t reached = 0;  ///< By so many runs, each after its last detour.
    std::uint64_t followed = 0;
  };

  /// Each lead, after the sum of the weights up to and including its own.
  using Weights = std::vector<std::pair<std::uint64_t, Lead*>>;

  Weights weigh_leads();
  void plan_round(const Seeds& seeds, std::uint64_t done);

  std::map<std::uint64_t, Lead> leads_;  ///< By their sights.
  std::deque<Route> round_;
};

}  // namespace lowtide::tools
