#include "lowtide/beam/model/session.h"

#include <fmt/core.h>

#include <utility>

#include "lowtide/replay/blame/causes.h"

namespace lowtide::beam {
namespace {

constexpr Micros kAges = Micros{1000} * 365 * 86'400 * kSecond;
/// A day of one-second sleeps is within it.
constexpr std::uint64_t kMostIdleSleeps = 100'000;
/// Of jobs that each follow such a sleep, as in a program that runs one every hour.
constexpr std::uint64_t kMostScheduledJobs = 1'000;

}  // namespace

Job& Session::start(const Pipeline& pipeline) {
  if (running()) throw std::logic_error("a job was started while another ran");
  job_ = std::make_unique<Job>(simulation_, pipeline, idle_us_);
  end_.reset();
  scheduled_jobs_ += std::exchange(slept_since_job_, false) ? 1 : 0;
  return *job_;
}

Micros Session::now_us() const {
  return simulation_.spec().plan.start_us + simulation_.world().elapsed_us() + idle_us_;
}

std::optional<std::pair<replay::Verdict, replay::Blame>> Session::sleep(Adapter& adapter,
                                                                        Micros span_us) {
  if (running()) {
    end_ = job_->run(adapter, span_us);
    return std::nullopt;
  }
  if (span_us >= kAges) {
    return {{replay::Verdict::kHang, {"", replay::cause::kBlockedCall, "It waits for ever."}}};
  }
  idle_us_ += span_us;
  simulation_.services().set_idle_us(idle_us_);
  slept_since_job_ = true;
  std::string extent;
  if (++idle_sleeps_ > kMostIdleSleeps) {
    extent = fmt::format("has slept or polled {} times while no job ran", kMostIdleSleeps);
  } else if (idle_us_ >= kAges) {
    extent = "has slept for a thousand years while no job ran";
  } else if (scheduled_jobs_ >= kMostScheduledJobs) {
    extent = fmt::format("has slept and then started a job {} times", kMostScheduledJobs);
  } else {
    return std::nullopt;
  }
  return {
      {replay::Verdict::kInconclusive,
       {"", "slow-call",
        fmt::format("The program {}. It may be an endless loop, or only a long one.", extent)}}};
}

}  // namespace lowtide::beam
