#include "lowtide/tools/sweep/survey.h"

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/search/decisions.h"
#include "lowtide/tools/sweep/trial.h"

namespace lowtide::tools {
namespace {

constexpr Micros kUsualHorizonUs = 6 * kHour;
/// The default horizon of a job that takes so few steps that the survey itself gets further.
constexpr Micros kFarthestHorizonUs = 7 * kDay;
/// What a survey of a stream may take: about a second.
constexpr sim::Step kSurveySteps = 500'000;
constexpr sim::Step kHostedSurveySteps = 40'000;
/// A stream that is endless and steady has shown all that it will in this fraction of them.
constexpr sim::Step kGlancesInASurvey = 4;
/// A run to the default horizon takes at most so many times those steps.
constexpr std::int64_t kSurveysInALongRun = 16;
/// Most seeds drain within so many steps.
constexpr sim::Step kUsualRunSteps = 1'000'000;
constexpr sim::Step kHostedUsualRunSteps = 20'000;

class BusyTimes final : public replay::TraceSink {
 public:
  void event(const replay::Stamp& stamp, const Event& event) override {
    now_us_ = stamp.elapsed_us;
    const bool was_busy = open_ > 0;
    if (const auto* planned = std::get_if<event::JobPlanned>(&event)) {
      open_ = 0;
      bounded_ = std::ranges::all_of(planned->stages, &StageInfo::bounded);
    } else if (const auto* state = std::get_if<event::StateChanged>(&event)) {
      open_ += state->empty ? -1 : 1;
    } else if (const auto* split = std::get_if<event::SplitQueued>(&event)) {
      constexpr double kEndlessPositions = 1e9;
      endless_ = split->progress.remaining > kEndlessPositions;
    } else if (std::holds_alternative<event::TimerSet>(event)) {
      ++open_;
    } else if (std::holds_alternative<event::TimerEnded>(event)) {
      --open_;
    }
    if (!was_busy && open_ > 0) from_us_ = now_us_;
    if (was_busy && open_ <= 0) close();
  }

  bool bounded() const { return bounded_; }
  /// Whether its source names no end in reach, and it has been busy many times or all along.
  bool is_steady_stream() const {
    constexpr std::uint64_t kManyTimes = 32;
    return endless_ && !bounded_ && (closed_ >= kManyTimes || (closed_ == 0 && open_ > 0));
  }

  std::vector<DrainMoments::Interval> intervals() && {
    if (open_ > 0) close();
    return std::move(intervals_);
  }

 private:
  /// Keeps every `stride_`-th interval, and doubles the stride whenever there are too many.
  void close() {
    constexpr std::size_t kMost = 128;
    if (closed_++ % stride_ != 0) return;
    intervals_.push_back({from_us_, now_us_});
    if (intervals_.size() <= kMost) return;
    for (std::size_t kept = 0; kept <= kMost / 2; ++kept) intervals_[kept] = intervals_[2 * kept];
    intervals_.resize(kMost / 2 + 1);
    stride_ *= 2;
  }

  std::int64_t open_ = 0;
  Micros now_us_ = 0;
  Micros from_us_ = 0;
  bool bounded_ = true;
  bool endless_ = false;
  std::uint64_t closed_ = 0;
  std::uint64_t stride_ = 1;
  std::vector<DrainMoments::Interval> intervals_;
};

Micros scaled(Micros time_us, std::uint64_t times, std::uint64_t over) {
  return static_cast<Micros>(std::min<__int128_t>(
      __int128_t{time_us} * times / std::max<std::uint64_t>(over, 1), kForever));
}

DrainMoments survey_here(const Subject& subject) {
  replay::RunSpec spec = subject.options.applied_to(subject.base);
  spec.plan.draw_faults = spec.plan.draw_choices = spec.strict = false;
  spec.drain.reset();
  const sim::Step allowed = spec.input.hosted ? kHostedSurveySteps : kSurveySteps;

  replay::RunSpec brief = spec;
  const sim::Step most_steps =
      std::min(allowed, spec.budget.steps != 0 ? spec.budget.steps : allowed);
  brief.budget.steps =
      spec.input.hosted ? std::min(most_steps, allowed / kGlancesInASurvey) : most_steps;
  brief.true_clock = true;  // Or it would not show what an hour costs.
  BusyTimes busy;
  replay::Outcome outcome = run_once(subject, brief, &busy).outcome;
  if (outcome.verdict == replay::Verdict::kInconclusive && brief.budget.steps < most_steps &&
      !busy.is_steady_stream()) {
    brief.budget.steps = most_steps;
    outcome = run_once(subject, brief, &(busy = {})).outcome;
  }
  const bool no_end_in_reach =
      !outcome.blame.empty() && outcome.blame.front().cause == replay::cause::kSourceNotStopped;
  if (outcome.verdict == replay::Verdict::kInconclusive && busy.bounded() && !no_end_in_reach) {
    BusyTimes whole;
    const replay::Outcome ending = run_once(subject, spec, &whole).outcome;
    if (ending.verdict == replay::Verdict::kOk) std::tie(outcome, busy) = std::tie(ending, whole);
  }

  DrainMoments moments{.span_us = outcome.elapsed_us, .busy = std::move(busy).intervals()};
  // A job that was drained as it had settled would have gone on, as far as the user asks.
  const bool goes_on = subject.horizon_us && outcome.state == JobState::kDrained;
  if (outcome.verdict == replay::Verdict::kOk && !goes_on) {
    moments.steps = outcome.steps;
    return moments;
  }
  // The rest of the job is taken to keep the pace of what was seen.
  const auto time_of = [&outcome](sim::Step steps) {
    return std::max(scaled(outcome.elapsed_us, steps, outcome.steps), kSecond);
  };
  const Micros cheap_us = time_of(spec.input.hosted ? kHostedUsualRunSteps : kUsualRunSteps);
  const Micros bearable_us = scaled(time_of(2 * allowed), kSurveysInALongRun, 2);
  moments.span_us = subject.horizon_us.value_or(std::max(
      std::min(kUsualHorizonUs, bearable_us), std::min(outcome.elapsed_us, kFarthestHorizonUs)));
  if (!subject.horizon_us) {
    moments.late_one_in =
        static_cast<std::uint64_t>(std::max<Micros>(moments.span_us / cheap_us, 1));
  }
  std::erase_if(moments.busy,
                [&](const auto& interval) { return interval.from_us > moments.span_us; });
  if (!moments.busy.empty())
    moments.busy.back().to_us = std::min(moments.busy.back().to_us, moments.span_us);
  return moments;
}

}  // namespace

DrainMoments survey(const Subject& subject, const std::function<bool()>& go_on) {
  DrainMoments moments{.span_us = subject.horizon_us.value_or(kUsualHorizonUs)};
  const auto work = [&](std::uint64_t) { return survey_here(subject).text(); };
  const auto take = [&](std::uint64_t, const Reply& reply) {
    if (reply.crash.empty()) moments = DrainMoments::parse(reply.bytes);
    return true;
  };
  run_in_processes({1, work, take, go_on}, 1);
  return moments;
}

}  // namespace lowtide::tools
