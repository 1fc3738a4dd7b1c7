// Spends the full proof of a hang once for all the runs that look stuck in the same way.
//
// A trial stops as soon as it looks stuck. The first of each kind is then made again to its
// verdict, and recorded. If that is a hang, later trials of the kind count as more of it. If it is
// not, looks have misled for this input, and all its later trials run to their verdicts.
#pragma once

#include "lowtide/tools/sweep/failure_artifacts.h"

namespace lowtide::tools {

class Proofs {
 public:
  explicit Proofs(const FailureArtifacts& artifacts) : artifacts_(artifacts) {}

  /// Gives an unproved trial its verdict. Returns false if that was interrupted.
  bool settle(Trial& trial);
  bool misled() const { return misled_; }

 private:
  const FailureArtifacts& artifacts_;
  std::map<std::string, Trial> proved_;  ///< By what their trials were blamed for.
  bool misled_ = false;
};

}  // namespace lowtide::tools
