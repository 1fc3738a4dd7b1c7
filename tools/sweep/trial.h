// What became of one seed. Unlike an outcome, it covers runs that threw, crashed or did not repeat.
#pragma once

#include "lowtide/tools/cli/exit_code.h"
#include "lowtide/tools/sweep/pool.h"
#include "lowtide/tools/sweep/seeds.h"
#include "lowtide/tools/sweep/subject.h"

namespace lowtide::tools {

struct Trial {
  ExitCode code = ExitCode::kOk;
  bool repeated = false;  ///< Whether it ran twice, to compare digests.
  replay::Outcome outcome{};
  Micros real_us = 0;  ///< What it took on the wall clock.

  // For a run that was stopped at a suspicion. Its `outcome` is then that of the proof.
  std::optional<replay::Outcome> suspicion{};
  bool proved_by_another = false;
  std::string recording{};
  std::string log{};
};

/// Never throws.
Trial run_once(const Subject& subject, const replay::RunSpec& spec, replay::TraceSink* sink);

/// Its replies are encoded trials. A fixed share of the seeds that pass run again, and must give
/// the same digest. The subject must outlive the batch.
Batch batch_of_trials(const Subject& subject, Routes routes);

Bytes encode_trial(const Trial& trial);
Trial decode_trial(const Reply& reply, const Route& route);

}  // namespace lowtide::tools
