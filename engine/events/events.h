// What the engine tells of itself. Analysis reads these and nothing else.
//
// An event marked [durable] is emitted at the instant its transaction applies, exactly once, even
// if its node crashes before it learns of the commit. The events of a bundle's commit come
// together: BundleCommitted first, then the rest in the order they happened.
//
// Pending work is what owns holds. Elements hold their stage's input; messages, timers and splits
// hold its output. Each piece of work is opened by one event and closed by one event.
#pragma once

#include <variant>

#include "lowtide/engine/events/job.h"
#include "lowtide/engine/events/rare_path.h"
#include "lowtide/engine/events/record.h"

namespace lowtide {

/// Names one piece of pending work within a job. Never 0.
using WorkId = std::uint64_t;
inline constexpr WorkId kNoWork = 0;

/// One stage's share of one shard.
struct Place {
  StageId stage = 0;
  ShardId shard = 0;
  friend auto operator<=>(const Place&, const Place&) = default;
};

/// Where a restriction stands, as its processor sees it.
struct SplitProgress {
  std::string position{};  ///< For people: "partition 1, offset 2 of [0, 3)".
  bool advanced = false;   ///< Whether the bundle that left this residual claimed anything.
  bool bounded = true;     ///< Whether the restriction claims to end.
  double remaining = -1;   ///< Positions left before its end; negative if unknown or endless.
  /// Whether the runner ended the bundle by its own choice, so that the residual's delay is the
  /// runner's and says nothing of the reader's pace.
  bool cut_short = false;
};

namespace event {

// ---- The job

/// Opens each job. Whoever hosts the job emits it, before any node runs.
struct JobPlanned {
  std::vector<StageInfo> stages;
  JobOptions options;
};

/// [durable]
struct JobChanged {
  JobState state = JobState::kRunning;
  std::string transform{};  ///< For kFailed: where, and the user's error or traceback.
  std::string message{};
};

/// [durable] From here on, no earlier epoch may commit to the shard.
struct ShardAssigned {
  ShardId shard = 0;
  NodeId worker = 0;
  Epoch epoch = 0;
};

struct ShardLoaded {
  ShardId shard = 0;
  Epoch epoch = 0;
};

/// This life of the emitting worker has heard of the drain.
struct DrainSeen {};

/// The coordinator has a worker's answer to the stop.
struct WorkerStopped {
  NodeId worker = 0;
};

// ---- Watermarks

/// The coordinator's new belief about a place. +inf means that nothing is held.
struct HoldsReported {
  Place place;
  Epoch epoch = 0;
  Timestamp input_hold = kPlusInfinity;
  Timestamp output_hold = kPlusInfinity;
};

enum class Edge : std::uint8_t { kInput, kOutput };

/// What kept a watermark from moving further than it did.
enum class Limit : std::uint8_t {
  kNothing,   ///< It is at +inf.
  kUpstream,  ///< The output of stage `limiter`.
  kOwnInput,
  kShard,  ///< A hold on shard `limiter`.
};

/// [durable] Every watermark starts at -inf. Within a commit, upstream ones move first.
struct WatermarkMoved {
  StageId stage = 0;
  Edge edge = Edge::kInput;
  Timestamp value = kMinusInfinity;
  Limit limit = Limit::kNothing;
  std::uint32_t limiter = 0;
};

// ---- Bundles. A worker runs one at a time; a crash ends it without an event.

struct BundleStarted {
  Place place;
  std::uint32_t attempt = 1;  ///< Counts failures in user code only.
};

/// The running bundle waits for this long. kForever is a call that never returns.
struct BundleSlept {
  Place place;
  Micros span_us = 0;
};

/// [durable]
struct BundleCommitted {
  Place place;
  Epoch epoch = 0;
  std::uint32_t consumed = 0;       ///< Records from ElementsTaken.
  std::uint32_t emitted = 0;        ///< Records emitted, once each however many stages read them.
  std::uint32_t routed = 0;         ///< Records in its MessageQueued and ElementsQueued events.
  std::uint64_t output_digest = 0;  ///< Of the records emitted and published.
  std::uint64_t state_digest = 0;   ///< Of the state writes; 0 if there were none.
};

enum class Failure : std::uint8_t { kUserError, kAssertion, kTransient, kAborted };

/// The bundle left no trace in storage.
struct BundleFailed {
  Place place;
  Failure failure = Failure::kUserError;
  std::string transform{};
  std::string message{};
};

enum class Wait : std::uint8_t { kNothing, kSideInput, kBackPressure };

/// Why work at a place cannot run. It stands until the next such event or ShardAssigned.
struct PlaceWaiting {
  Place place;
  Wait wait = Wait::kNothing;
  StageId side_stage = 0;  ///< For kSideInput: whose output, and in which window.
  Window side_window{};
};

// ---- Pending work

/// [durable] Opens elements. A stage without inputs starts with one, its impulse.
struct ElementsQueued {
  WorkId work = kNoWork;
  Place place;
  std::uint32_t records = 0;
  Timestamp hold = kMinusInfinity;
  WorkId message = kNoWork;  ///< What brought them, unless they never left the shard.
};

/// [durable] Closes elements.
struct ElementsTaken {
  WorkId work = kNoWork;
};

/// [durable] A message for a side input has arrived. It is stored and holds nothing.
struct SideInputStored {
  Place place;
  std::uint32_t records = 0;
  WorkId message = kNoWork;
};

/// [durable] Opens a message.
struct MessageQueued {
  WorkId work = kNoWork;
  Place place;
  Place to;
  std::uint32_t records = 0;
  Timestamp hold = kMinusInfinity;
};

/// Closes a message. A shard's next owner may send it again, and emit this again.
struct MessageAcked {
  WorkId work = kNoWork;
};

/// [durable] Opens a timer. In a grouping stage, a timer stands for its window's hold.
struct TimerSet {
  WorkId work = kNoWork;
  Place place;
  Bytes key{};  ///< Readable, if the processor gave a readable form.
  Window window{};
  std::string name{};
  TimeDomain domain = TimeDomain::kEvent;
  Timestamp due = 0;  ///< It may fire once the watermark or the clock is at least this.
  Timestamp hold = kMinusInfinity;
};

enum class TimerEnd : std::uint8_t { kFired, kReplaced, kCleared, kDiscarded };

/// [durable] Closes a timer.
struct TimerEnded {
  WorkId work = kNoWork;
  TimerEnd end = TimerEnd::kFired;
};

/// [durable] Opens a split: the rest of a restriction. It is idle if it made no progress, and
/// suspended otherwise. A job that ends with it open has cancelled it.
struct SplitQueued {
  WorkId work = kNoWork;
  /// The same for all the residuals that continue one restriction.
  WorkId lineage = kNoWork;
  Place place;
  Timestamp hold = kMinusInfinity;
  Micros delay_us = 0;
  bool truncated = false;  ///< Whether a drain has already been applied to it.
  SplitProgress progress{};
  std::uint64_t digest = 0;  ///< Of the restriction's bytes.
  WorkId message = kNoWork;  ///< What brought it from another shard: a message of 0 records.
};

enum class SplitEnd : std::uint8_t {
  kContinued,
  kFinished,
  kDrained,  ///< It left no residual once the drain was applied.
};

/// [durable] Closes a split.
struct SplitEnded {
  WorkId work = kNoWork;
  SplitEnd end = SplitEnd::kFinished;
};

// ---- What became of records

/// [durable] A cell of the user's state has become empty, or has stopped being so.
struct StateChanged {
  Place place;
  Bytes key{};
  Window window{};
  std::string name{};
  bool empty = false;
};

/// [durable]
struct PaneFired {
  StageId stage = 0;
  Bytes key{};
  Window window{};
  Pane pane{};
  std::uint32_t records = 0;  ///< Those in no earlier pane.
};

/// Lowtide's own grouping always fires a last pane, and so never gives the third.
enum class DropReason : std::uint8_t { kWindowExpired, kTriggerFinished, kTriggerNeverFired };

/// [durable]
struct RecordsDropped {
  StageId stage = 0;
  DropReason reason = DropReason::kWindowExpired;
  std::uint32_t records = 0;
};

/// [durable] A result of the job.
struct Published {
  StageId stage = 0;
  Record record{};
};

struct RarePathReached {
  RarePath path{};
};

// ---- What the user's code does within a bundle. Whoever hosts that code tells these.

enum class Activity : std::uint8_t {
  kTookElement,  ///< The transform that is about to sleep has moved on to another element.
  kEmitted,      ///< It has emitted since its last sleep, for the same element.
  kReadClock,    ///< It read the clock, and may have acted on the reading.
  kReadOutside,  ///< It used a file, a socket, a process or chance.
  /// Its timers have fired, after the end of its input, and have left its state and all the memory
  /// that they can reach as they were when the host last looked.
  kKeptMemory,
  kChangedMemory,  ///< They have not, or the host cannot tell.
};

struct CodeObserved {
  Place place;
  Activity activity = Activity::kTookElement;
};

/// The call in which the running bundle waits for ever, or has slept many times.
struct CallBlocked {
  Place place;
  std::string transform{};
  std::string detail{};  ///< The reason, and then the stack.
  std::string file{};
  std::uint32_t line = 0;
};

// ---- What the user's code made, for warnings. These are not recorded, and are in no digest.

/// An element of one of the user's collections.
struct Sighting {
  std::uint32_t collection = 0;  ///< Its number in the job's replay::Dataflow.
  Window window{};
  Timestamp timestamp = 0;
  /// The same for equal elements. Items that have no order stand sorted, between square brackets.
  std::string text{};
};

/// [durable]
struct ElementsSeen {
  std::vector<Sighting> elements{};
};

/// [durable] What a key's state holds of records for which nothing has been emitted since.
struct BufferChanged {
  Place place;
  Bytes key{};
  Window window{};
  std::string name{};
  bool reset = false;  ///< Whether those counted so far were emitted or cleared.
  std::uint32_t added = 0;
};

// ---- Outside systems.

/// A bundle begins a call to a stand-in.
struct ServiceCalled {
  Place place;
  std::string operation{};  ///< As the service's own documentation names it.
  std::string resource{};   ///< The topic, table or object.
  std::uint64_t count = 0;  ///< Of the messages or rows that it sends.
  bool fails = false;
};

}  // namespace event

/// Recordings store the position in this list: append only.
using Event = std::variant<
    event::JobPlanned, event::JobChanged, event::ShardAssigned, event::ShardLoaded,
    event::DrainSeen, event::WorkerStopped, event::HoldsReported, event::WatermarkMoved,
    event::BundleStarted, event::BundleSlept, event::BundleCommitted, event::BundleFailed,
    event::PlaceWaiting, event::ElementsQueued, event::ElementsTaken, event::SideInputStored,
    event::MessageQueued, event::MessageAcked, event::TimerSet, event::TimerEnded,
    event::SplitQueued, event::SplitEnded, event::StateChanged, event::PaneFired,
    event::RecordsDropped, event::Published, event::RarePathReached, event::CodeObserved,
    event::CallBlocked, event::ElementsSeen, event::BufferChanged, event::ServiceCalled>;

class EventSink {
 public:
  virtual ~EventSink() = default;
  /// Must not block.
  virtual void emit(NodeId node, const Event& event) = 0;
  /// The node has come to a place in its code that few runs reach. A guided sweep goes on from such
  /// runs. A mark is not recorded, and is in no digest.
  virtual void mark(NodeId /*node*/, std::string_view /*name*/) {}
};

}  // namespace lowtide
