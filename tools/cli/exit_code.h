// What the process's exit code says. Scripts rely on these numbers.
#pragma once

#include "lowtide/replay/outcome.h"

namespace lowtide::tools {

enum class ExitCode : std::uint8_t {
  kOk = 0,
  kWrong = 1,
  kBadInput = 2,
  kHang = 3,
  kInconclusive = 4,
  kUnsupported = 5,
  kDiverged = 6,
  kBug = 70,
  kCannotTell = 125,  ///< Of a tolerant replay alone: `git bisect run` skips the commit.
};

constexpr ExitCode exit_code(replay::Verdict verdict) {
  switch (verdict) {
    case replay::Verdict::kOk:
      return ExitCode::kOk;
    case replay::Verdict::kWrong:
      return ExitCode::kWrong;
    case replay::Verdict::kHang:
      return ExitCode::kHang;
    case replay::Verdict::kInconclusive:
      return ExitCode::kInconclusive;
    case replay::Verdict::kUnsupported:
      return ExitCode::kUnsupported;
  }
  return ExitCode::kBug;
}

}  // namespace lowtide::tools
