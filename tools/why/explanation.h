// What holds a recorded run at one step, and why.
#pragma once

#include "lowtide/replay/blame/trail.h"
#include "lowtide/tools/cli/console.h"
#include "lowtide/tools/cli/folding.h"

namespace lowtide::tools {

class Explanation {
 public:
  /// Reads the recording once, keeping only the state at `step`, by default its last. Throws
  /// InputError.
  Explanation(const std::string& path, std::optional<sim::Step> step);
  Explanation(const Explanation&) = delete;
  Explanation& operator=(const Explanation&) = delete;

  /// Of the whole run. It is inconclusive for a recording that stops short.
  replay::Verdict verdict() const {
    return outcome_ ? outcome_->verdict : replay::Verdict::kInconclusive;
  }
  /// One screen. Unless it is `unfolded`, a transform of the user's stands for Beam's steps in it.
  Text text(bool unfolded) const;
  Json json() const;

 private:
  void follow_the_cause();
  /// Without those between the stages of one fold.
  std::vector<replay::Transition> last_transitions(const std::vector<Fold>& folds) const;
  Text headline() const;
  Text blame_text() const;
  Text warnings_text() const;
  std::string chain_text(const std::vector<Fold>& folds) const;
  std::string owner_text(const std::vector<Fold>& folds) const;
  Json owner_json() const;
  Json stage_json(StageId stage) const;

  replay::RunState state_;
  std::uint64_t seed_ = 0;
  std::optional<replay::Outcome> outcome_;
  std::vector<replay::UserTransform> transforms_;  ///< The outcome's, if there is one.
  replay::Stamp moment_;
  bool at_verdict_ = false;
  /// The outcome's at the verdict; before it, what the state shows by itself.
  std::vector<replay::Blame> blame_;
  replay::Trail trail_;  ///< It points into `state_`.
};

}  // namespace lowtide::tools
