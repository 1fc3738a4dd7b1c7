// The oracle for results: a scenario evaluated one transform at a time, each on its whole input.
//
// It has no watermarks, bundles or shards, and shares only plain data types with the engine. Where
// a correct runner could give more than one result, it says so and gives none.
#pragma once

#include "lowtide/engine/events/record.h"
#include "lowtide/scenarios/data/scenario.h"

namespace lowtide::scenarios::reference {

using RecordsByName = std::map<std::string, std::vector<Record>>;

/// A grouping whose trigger may fire several times for a window. Only its total is determined.
struct Panes {
  std::optional<kind::Combine::Op> op{};  ///< None for a group-by-key.
  Accumulation accumulation = Accumulation::kDiscarding;
  bool merging = false;
};

/// What one sink must get.
struct Result {
  std::vector<Record> records{};
  std::optional<Panes> panes{};  ///< If set, `records` has the total for each key and window.
  std::string undetermined{};    ///< If not empty, why there is no one right result.
};

/// By sink. `given` replaces the main output of the transforms it names: what a drain let them
/// read.
std::map<std::string, Result> evaluate(const Scenario& scenario, const RecordsByName& given = {});

/// How a sink's records differ from the result, in any order. Empty if they agree, and if the
/// result is undetermined.
std::string difference(const Result& expected, std::vector<Record> actual);

}  // namespace lowtide::scenarios::reference
