// A run as a bounded number of frames, each the exact state after one step.
//
// A short run has a frame for every step at which something happened. In a long one they are spread
// evenly over its events, and always include each change of a job's state and the end.
#pragma once

#include "lowtide/tools/view/sample.h"
#include "lowtide/tools/view/snapshot.h"

namespace lowtide::tools {

struct ViewFrame {
  replay::Stamp stamp{};
  std::uint64_t entries = 0;  ///< Events and decisions so far.
  bool pinned = false;
  std::size_t job = 0;
  JobState state = JobState::kRunning;
  std::vector<std::string> happened{};  ///< The first few things in this step.
  /// Shared with the frame before where nothing has changed.
  std::vector<std::shared_ptr<const StageSnapshot>> stages{};
};

struct ViewMark {
  replay::Stamp stamp{};
  std::string kind{};  ///< "fault", "drain", "end" or "lost".
  std::string text{};
};

class Timeline final : public replay::TraceSink {
 public:
  /// `lost_step` is the point of no return, if it is known.
  explicit Timeline(std::optional<sim::Step> lost_step) : lost_step_(lost_step) {}

  void begin(const replay::RunSpec& spec) override { state_.begin(spec); }
  void event(const replay::Stamp& stamp, const Event& event) override;
  void decision(const replay::Stamp& stamp, const sim::Decision& decision) override;
  void end(const replay::Outcome& outcome) override;
  /// Call it after the last entry, whether or not the recording is complete.
  void finish();

  const std::vector<event::JobPlanned>& jobs() const { return jobs_; }
  const std::vector<ViewFrame>& frames() const { return frames_; }
  const std::vector<ViewMark>& milestones() const { return milestones_; }
  const Sample<ViewMark>& faults() const { return faults_; }
  std::uint64_t entries() const { return entries_; }
  /// Whether some steps have no frame.
  bool sampled() const { return sampled_; }

 private:
  static constexpr std::size_t kMostFaults = 400;

  void reach(const replay::Stamp& stamp);
  void pin() { next_.pinned = wanted_ = true; }
  bool wants_text() const;
  void take_frame();
  void thin_frames();

  std::optional<sim::Step> lost_step_;
  replay::RunState state_;
  std::vector<event::JobPlanned> jobs_;
  std::vector<ViewFrame> frames_;
  std::vector<ViewMark> milestones_;
  Sample<ViewMark> faults_{kMostFaults};

  ViewFrame next_;      ///< Of the step that is being read.
  bool wanted_ = true;  ///< Whether it will be kept.
  std::uint64_t entries_ = 0;
  std::uint64_t spacing_ = 0;  ///< The fewest entries between two frames.
  std::size_t cells_ = 0;      ///< What the frames that may be thinned out cost, in stages.
  bool sampled_ = false;
};

}  // namespace lowtide::tools
