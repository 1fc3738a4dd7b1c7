// Corners of the engine that a good sweep must reach. Recordings store the numbers: append only.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lowtide {

enum class RarePath : std::uint8_t {
  kDeliveryResent,
  kDuplicateDelivery,
  kDeliveryToFormerOwner,
  kCommitFenced,
  kUnknownCommitHadApplied,
  kStaleReportIgnored,
  kSilentWorkerReplaced,
  kCoordinatorRecovered,
  kCoordinatorRecoveredInDrain,
  kShardRecoveredWithWork,
  kShardLoadedInDrain,
  kBundleAborted,
  kBackPressure,
  kSideInputWait,
  kStopResent,
  kDynamicSplit,
  kWindowsMerged,
  kLateRecordAccepted,
};

inline constexpr std::array<std::string_view, 18> kRarePathNames = {
    "delivery-resent",
    "duplicate-delivery",
    "delivery-to-former-owner",
    "commit-fenced",
    "unknown-commit-had-applied",
    "stale-report-ignored",
    "silent-worker-replaced",
    "coordinator-recovered",
    "coordinator-recovered-in-drain",
    "shard-recovered-with-work",
    "shard-loaded-in-drain",
    "bundle-aborted",
    "back-pressure",
    "side-input-wait",
    "stop-resent",
    "dynamic-split",
    "windows-merged",
    "late-record-accepted",
};

}  // namespace lowtide
