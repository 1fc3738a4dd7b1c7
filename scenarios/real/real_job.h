// A scenario as a real run takes it, and as its replay must take it again.
#pragma once

#include "lowtide/scenarios/data/scenario.h"
#include "lowtide/scenarios/real/observations.h"

namespace lowtide::scenarios {

/// Without its expectations, which are about its scripts. Throws UnsupportedError for a transform
/// whose workers share memory, in an order that no recording keeps.
Scenario read_real_scenario(const replay::Input& input);

/// Threads do not fall silent one by one, so a real job waits long before it replaces a worker.
JobOptions real_options(JobOptions options);

/// A hash of all that gives a job's stored rows their meaning. Brokers and outputs may move.
Bytes identity_of(const Scenario& scenario, const JobOptions& options);

/// Throws InputError if an output cannot be written, or is a file that the run has another use for.
void check_real_outputs(Scenario& scenario, const replay::Input& input,
                        const std::string& state_directory, const std::string& other_output);

/// Calls `visit(position, kind)` for each transform of kind K.
template <class K, class Visit>
void for_each_kind(Scenario& scenario, const Visit& visit) {
  for (std::size_t index = 0; index < scenario.pipeline.size(); ++index) {
    if (auto* kind = std::get_if<K>(&scenario.pipeline[index].kind)) {
      visit(static_cast<std::int64_t>(index), *kind);
    }
  }
}

/// Has every worker reach a source's `io` through the Exchange that `exchange_of` makes for it.
template <class K, class Io>
void connect(K& kind, std::int64_t source, std::shared_ptr<Io> io,
             std::function<Exchange(NodeId)> exchange_of) {
  kind.open = [source, io = std::move(io), exchange_of = std::move(exchange_of)](NodeId worker) {
    return through(exchange_of(worker), source, io);
  };
}

}  // namespace lowtide::scenarios
