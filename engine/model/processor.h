// What the engine runs: bytes in; bytes, state writes, timers and residual work out.
//
// Nothing a processor does to its Bundle is seen by anyone until the bundle commits, whole.
#pragma once

#include <span>
#include <stdexcept>

#include "lowtide/engine/events/events.h"
#include "lowtide/engine/seam/runtime.h"

namespace lowtide {

/// Names a cell of state, or a timer, within a stage.
struct Cell {
  Bytes key{};
  Window window{};
  std::string name{};
  friend auto operator<=>(const Cell&, const Cell&) = default;
};

struct Timer {
  Cell cell{};
  TimeDomain domain = TimeDomain::kEvent;
  /// An event timer is due once the input watermark is greater than this; a processing-time timer
  /// once the clock, in milliseconds, has reached it.
  Timestamp time = 0;
  bool inclusive = false;          ///< An event timer that is also due at an equal watermark.
  Timestamp hold = kPlusInfinity;  ///< Its output timestamp.
  Bytes payload{};                 ///< Handed back when it fires.
  std::string readable_key{};      ///< For reports, where the key's bytes are not readable.
  bool never_early = false;        ///< It waits for the clock even under EndTimers::kFire.
};

/// A place in a test script. Its residual runs once nothing else can, lowest turn first.
struct ScriptTurn {
  std::uint32_t turn = 1;  ///< From 1.
  Micros clock_us = 0;     ///< Processing time for the whole job from now on.
};

/// The rest of a restriction.
struct Residual {
  Record record{};  ///< Comes back as the only record of a later bundle.
  /// No output of it will be earlier than this. It never lowers the restriction's hold so far.
  Timestamp watermark = kMinusInfinity;
  Micros delay_us = 0;  ///< kForever leaves it idle until a drain.
  std::optional<ScriptTurn> script{};
  SplitProgress progress{};
  /// Whether it is split off to run on another shard, as a restriction of its own.
  bool elsewhere = false;
};

/// A failure in the user's code. Any other `std::exception` from a processor counts as one too.
struct UserError : std::runtime_error {
  UserError(std::string failed_transform, const std::string& message, bool failed_assertion = false)
      : std::runtime_error(message),
        transform(std::move(failed_transform)),
        assertion(failed_assertion) {}
  std::string transform;
  bool assertion;
};

/// A failure of what surrounds the user's code. The bundle is retried, and no attempt is counted.
struct TransientError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Thrown from Bundle::sleep when the worker has lost the shard or is stopping. Let it through.
struct BundleAborted {};

/// One atomic unit of work at one place: either records or timers.
class Bundle {
 public:
  virtual ~Bundle() = default;

  virtual Place place() const = 0;

  /// The processor may move from them.
  virtual std::span<Record> records() = 0;
  /// Fires the earliest due timer, counting those set and cleared in this bundle. Call it, and
  /// handle each timer before the next call, until it gives nothing.
  virtual std::optional<Timer> next_timer() = 0;

  virtual void emit(std::uint32_t output, Record record) = 0;
  /// Adds to the job's results: an event::Published.
  virtual void publish(Record record) = 0;
  /// Emits an event if and when the bundle commits.
  virtual void note(Event event) = 0;
  /// Emits an event now, whatever becomes of the bundle.
  virtual void tell(const Event& /*event*/) {}
  /// As if the processor threw a TransientError once it returns, which is far quicker than a throw.
  virtual void fail_transiently(const std::string& message) { throw TransientError(message); }
  /// EventSink::mark, for a branch of the processor's own.
  virtual void mark(std::string_view /*name*/) {}

  // Keyed stages only, and only for the keys of this bundle's records and timers.

  /// All that was appended since the cell was last cleared, concatenated.
  virtual Bytes read_state(const Cell& cell) = 0;
  virtual void append_state(const Cell& cell, std::string_view bytes) = 0;
  virtual void clear_state(const Cell& cell) = 0;
  /// Clears the cell as the bundle commits, after all its other writes. That is not the user's
  /// doing, so there is no StateChanged, and what the cell held still counts as never cleared.
  virtual void expire_state(const Cell& cell) { clear_state(cell); }
  /// Replaces any timer of the same cell.
  virtual void set_timer(Timer timer) = 0;
  virtual void clear_timer(const Cell& cell) = 0;

  /// The records of a side input in one of its own windows, in order of arrival.
  virtual std::vector<Record> side_input(std::uint32_t index, const Window& side_window) = 0;

  // Splittable stages only.

  /// Whether the record is a Residual's rather than an element from upstream or the impulse.
  virtual bool resumed() const = 0;
  /// Whether to truncate the restriction for a drain before processing it. It is true at most once
  /// along a chain of residuals.
  virtual bool must_truncate() const = 0;
  virtual void defer(Residual residual) = 0;

  /// It may turn true during a sleep; a restriction should then checkpoint.
  virtual bool draining() const = 0;
  /// As known when the bundle began.
  virtual Timestamp input_watermark() const = 0;
  virtual Timestamp output_watermark() const = 0;
  /// Processing time.
  virtual Micros now_us() = 0;
  /// The only call that blocks. May throw BundleAborted or NodeHalted.
  virtual void sleep(Micros span_us) = 0;
  /// Runtime::choose, about this stage.
  virtual std::uint32_t choose(const ChoiceSite& site, std::uint32_t options) = 0;
};

/// One stage's code on one worker. It is reused from bundle to bundle, at the engine's whim, and
/// also for the retry that follows a TransientError. It is destroyed after any other failure and in
/// a crash. Its destructor must not block.
class Processor {
 public:
  virtual ~Processor() = default;
  virtual void process(Bundle& bundle) = 0;
  /// Called once the last bundle has committed, unless the worker crashes first. Errors are
  /// ignored.
  virtual void finalize() {}
  /// Called before an orderly destruction, never in a crash. Errors are ignored.
  virtual void close() {}
};

using ProcessorFactory = std::function<std::unique_ptr<Processor>(NodeId worker)>;

}  // namespace lowtide
