// The Bundle that a processor sees. It changes nothing outside itself until `apply`.
#pragma once

#include "lowtide/engine/cluster/drafts.h"
#include "lowtide/engine/cluster/router.h"
#include "lowtide/engine/cluster/view.h"

namespace lowtide::cluster {

class RunningBundle final : public Bundle {
 public:
  /// Lets the worker go on with other things for a span, or throws BundleAborted.
  using Sleeper = std::function<void(Micros span_us)>;

  /// What a bundle's commit leaves for the worker to do.
  struct Sequel {
    boost::container::small_vector<Shard::Outbox::iterator, 8> messages;
    /// Stages with new elements on this very shard.
    boost::container::small_vector<StageId, 4> fed_stages;
  };

  RunningBundle(const Job& job, Node node, View& view, Shard& shard, Partition& partition,
                const Task& task, const Sleeper& sleeper);

  /// Makes the bundle's changes to the shard, which the caller then commits.
  Sequel apply();

  Place place() const override { return partition_.place; }
  std::span<Record> records() override { return records_; }
  std::optional<Timer> next_timer() override;

  void emit(std::uint32_t output, Record record) override;
  void publish(Record record) override;
  void note(Event event) override { notes_.push_back(std::move(event)); }
  void tell(const Event& event) override { node_.emit(event); }
  void fail_transiently(const std::string& message) override { failure_ = message; }
  const std::optional<std::string>& failure() const { return failure_; }
  void mark(std::string_view name) override { node_.mark(name); }

  Bytes read_state(const Cell& cell) override { return state_.read(cell); }
  void append_state(const Cell& cell, std::string_view bytes) override {
    state_.append(cell, bytes);
  }
  void clear_state(const Cell& cell) override { state_.clear(cell); }
  void expire_state(const Cell& cell) override { state_.expire(cell); }
  void set_timer(Timer timer) override { timers_.set(std::move(timer)); }
  void clear_timer(const Cell& cell) override { timers_.clear(cell); }
  std::vector<Record> side_input(std::uint32_t index, const Window& side_window) override;

  bool resumed() const override { return task_.kind == Task::Kind::kSplit; }
  bool must_truncate() const override { return must_truncate_; }
  void defer(Residual residual) override { residuals_.push_back(std::move(residual)); }

  bool draining() const override { return view_.draining; }
  Timestamp input_watermark() const override { return input_watermark_; }
  Timestamp output_watermark() const override { return output_watermark_; }
  Micros now_us() override { return view_.script_clock_us ? script_now_us_ : view_.now_us; }
  void sleep(Micros span_us) override;
  std::uint32_t choose(const ChoiceSite& site, std::uint32_t options) override {
    return node_.runtime.choose(site, job_.graph().choice_entity(partition_.place.stage), options);
  }

 private:
  void absorb(const Record& record);
  void apply_residuals(Sequel& sequel);
  void apply_batches(std::vector<Batch> batches, Sequel& sequel);

  const Job& job_;
  Node node_;
  View& view_;
  Shard& shard_;
  Partition& partition_;
  Task task_;
  const Sleeper& sleeper_;
  std::optional<std::string> failure_;
  std::shared_ptr<const Assignment> assignment_;

  Timestamp input_watermark_;
  Timestamp output_watermark_;
  Timestamp processing_horizon_;
  Micros script_now_us_;
  std::vector<Record> records_;
  std::uint32_t fired_ = 0;

  // The restriction, if the stage is splittable.
  WorkId lineage_ = kNoWork;
  Timestamp restriction_hold_ = kMinusInfinity;
  bool truncated_ = false;
  bool must_truncate_ = false;

  Router router_;
  StateDraft state_;
  TimerDraft timers_;
  std::vector<Residual> residuals_;
  std::vector<Event> notes_;
  event::BundleCommitted summary_;
  Bytes encoded_;  ///< The record last absorbed.
};

}  // namespace lowtide::cluster
