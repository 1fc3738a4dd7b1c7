#include "lowtide/tools/sweep/proofs.h"

#include "lowtide/tools/cli/findings.h"

namespace lowtide::tools {

bool Proofs::settle(Trial& trial) {
  if (!trial.outcome.unproved) return true;
  const bool has_kind = trial.code == ExitCode::kHang && !trial.outcome.blame.empty();
  const std::string kind = has_kind ? cause_text(trial.outcome.blame.front()) : "";
  const auto known = proved_.find(kind);
  std::optional<Trial> proof =
      known != proved_.end() ? known->second : artifacts_.record_if_hang(Route::of(trial.outcome));
  if (!proof) return false;
  proof->proved_by_another = known != proved_.end();
  proof->real_us += trial.real_us;
  if (proof->code == ExitCode::kHang) {
    if (has_kind) proved_.try_emplace(kind, *proof).first->second.real_us = 0;
    proof->suspicion = std::move(trial.outcome);
  } else {
    misled_ = true;
  }
  trial = std::move(*proof);
  return true;
}

}  // namespace lowtide::tools
