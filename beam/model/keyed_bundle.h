// One bundle of a stateful DoFn: its state, its timers, and the expiry of its windows.
//
// A timer takes effect as soon as it is set, so that the next to fire is always the earliest.
#pragma once

#include "lowtide/beam/model/job_context.h"

namespace lowtide::beam {

struct UserTimer {
  Bytes key{};
  Window window{};
  std::uint32_t family = 0;  ///< Its position among the step's.
  std::string tag{};
  Timestamp time = 0;
  Timestamp hold = kPlusInfinity;
};

struct WindowExpiration {
  Bytes key{};
  Window window{};
};

/// What the DoFn is given after the bundle's records. Records here are of time-sorted input.
using Callback = std::variant<UserTimer, WindowExpiration, std::vector<Record>>;

/// A cell's name is that of one of the step's `states`.
class KeyedBundle {
 public:
  KeyedBundle(JobContext& job, const FusedStage& stage, Bundle& bundle);

  /// Those of the bundle's records that the DoFn is to see now.
  std::span<Record> admit_records();
  bool has_callback();
  /// Call it, and finish each callback before the next call, until it gives nothing.
  std::optional<Callback> next_callback();
  std::uint64_t callbacks() const { return callbacks_; }
  /// Clears the state of the windows that have expired, after the DoFn's last write.
  void finish();

  void set_timer(const UserTimer& timer, std::string readable_key);
  void clear_timer(const UserTimer& timer) { bundle_.clear_timer(cell_of(timer)); }

  /// A cell is a bag, which also serves for values, sets and combining state. See state_kinds.h.
  Bytes read(const Cell& cell) { return bundle_.read_state(cell); }
  void append(const Cell& cell, std::string_view bytes);
  void clear(const Cell& cell) { bundle_.clear_state(cell); }
  /// See event::BufferChanged. A timer that fires after its window's state has gone flushes
  /// nothing.
  void buffered(const Cell& cell, bool reset, std::uint32_t added);

 private:
  using KeyAndWindow = std::pair<Bytes, Window>;

  Cell cell_of(const UserTimer& timer) const;
  Timestamp expiry(const Window& window) const { return window.expiry(lateness_ms_); }
  void schedule_cleanup(const Bytes& key, const Window& window);
  void hold_for_sorting(const Record& record);
  std::optional<Callback> fire(Timer timer);
  std::optional<Callback> fire_user_timer(Timer timer);

  JobContext& job_;
  const Step& step_;
  Bundle& bundle_;
  Millis lateness_ms_;
  std::optional<Callback> next_;
  std::uint64_t callbacks_ = 0;
  bool in_processing_timer_ = false;
  bool takes_no_more_timers_ = false;
  std::set<KeyAndWindow> cleanups_scheduled_;
  std::set<KeyAndWindow> expired_;
  std::set<KeyAndWindow> emptied_;  ///< Those whose late timer found no state.
};

}  // namespace lowtide::beam
