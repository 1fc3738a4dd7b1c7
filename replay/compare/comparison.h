// Holds a job's results to those of the plain run.
//
// A difference begins in the first transform whose input agrees and whose output does not. It
// matters only if it reaches a result: a leaf, a file, a sink or a failed assertion. What lies
// downstream of a difference that is right, such as a sample, is not compared.
#pragma once

#include "lowtide/replay/compare/dataflow.h"
#include "lowtide/replay/compare/results.h"

namespace lowtide::replay {

struct Comparison {
  std::vector<Blame> differences{};  ///< One for each transform in which one begins.
  /// Differences that are no bug in themselves, but that reach the failed assertion.
  std::vector<Blame> guesses{};
  std::vector<std::string> compared{};  ///< See Exploration.
  std::vector<std::string> notes{};     ///< What was not compared, and why.
};

/// `failed` names the assertion that has failed, if one has.
Comparison compare(const Dataflow& flow, const JobResults& plain, const JobResults& varied,
                   std::string_view failed);

}  // namespace lowtide::replay
