// A Beam pipeline as an SDK's adapter reads it from the proto. Nothing in it depends on a seed.
#pragma once

#include <map>
#include <variant>

#include "lowtide/beam/model/topic_read.h"
#include "lowtide/beam/model/windowing.h"
#include "lowtide/engine/events/record.h"
#include "lowtide/replay/outcome.h"

namespace lowtide::beam {

/// A PCollection's id in the proto.
using CollectionId = std::string;
/// The adapter's own number for a step.
using StepId = std::uint32_t;

struct CollectionSpec {
  bool bounded = true;
  Windowing windowing{};
};

/// What a step needs of the engine. The last three are operations of the SDK.
enum class Role : std::uint8_t {
  kImpulse,
  kTestStream,
  kTopicRead,
  kFlatten,
  kReshuffle,
  kGroup,
  kPlain,
  kStateful,
  kSplittable,  ///< It reads sized restrictions, which an attached step before it makes.
};

struct SideInputSpec {
  CollectionId collection{};
  bool singleton = false;
};

struct TimerFamily {
  std::string name{};
  TimeDomain domain = TimeDomain::kEvent;
};

/// One event of a TestStream. Those of other outputs have no elements and no watermark.
struct StreamEvent {
  std::vector<Record> elements{};
  Timestamp watermark = kMinusInfinity;
  Millis advance_ms = 0;  ///< Of processing time.
};

/// A primitive transform. A TestStream is one step for each of its outputs.
struct Step {
  StepId id = 0;
  Role role = Role::kPlain;
  std::string label{};  ///< The full name of the user's transform.
  std::vector<CollectionId> inputs{};
  std::vector<CollectionId> outputs{};
  std::vector<SideInputSpec> side_inputs{};
  std::vector<std::string> states{};
  std::vector<TimerFamily> timer_families{};
  std::vector<StreamEvent> events{};
  std::string assertion{};  ///< The label of the assertion whose matcher this is.
  bool attached = false;    ///< It is a part of one transform with the step before it.
  /// A reshuffle that is only there to let a runner deal out the elements of a Create.
  bool optional = false;
  bool assigns_windows = false;
  bool on_window_expiration = false;  ///< It has a callback for that.
  bool time_sorted_input = false;
  bool stable_input = false;
  TopicRead topic_read{};

  bool is_operation() const { return role >= Role::kPlain; }
};

/// A CombinePerKey: the steps of each way to run it.
struct Combine {
  std::vector<Step> unlifted{};
  Step to_accumulators{};  ///< Makes an accumulator of each element.
  Step precombine{};       ///< Makes an accumulator of a bundle's elements of a key and window.
  Step group{};            ///< Groups the output of either.
  Step merge{};
};

/// One of the user's own transforms. Its steps are known by their labels.
struct AppliedTransform {
  replay::UserTransform where{};
  std::vector<CollectionId> outputs{};
  bool writes = false;       ///< Whether it is one of the SDK's sinks.
  std::string may_differ{};  ///< For one of the SDK's that samples or the like: see FlowTransform.
};

/// How the SDK differs from others.
struct SdkTraits {
  /// Whether an event timer is due once the watermark reaches it, and not only once it has passed.
  bool timers_fire_at_watermark = false;
  /// Whether its local runners give the empty panes that a strategy asks for, as all others do.
  bool empty_panes_as_asked = false;
};

class Pipeline {
 public:
  using Transform = std::variant<Step, Combine>;

  /// `runner` is the runner that the program names, if any. Throws UnsupportedError for a
  /// transform that production runners reject.
  Pipeline(std::map<CollectionId, CollectionSpec> collections, std::vector<Transform> transforms,
           bool streaming, std::string runner, SdkTraits sdk,
           std::vector<AppliedTransform> applied = {});

  /// Each comes after all that it reads from.
  const std::vector<Transform>& transforms() const { return transforms_; }
  /// In the same order.
  const std::vector<AppliedTransform>& applied() const { return applied_; }
  const CollectionSpec& collection(const CollectionId& id) const { return collections_.at(id); }
  bool bounded() const { return bounded_; }
  bool streaming() const { return streaming_ || !bounded_; }
  const std::string& runner() const { return runner_; }
  const SdkTraits& sdk() const { return sdk_; }

 private:
  void check(const Step& step) const;

  std::map<CollectionId, CollectionSpec> collections_;
  std::vector<Transform> transforms_;
  bool bounded_;
  bool streaming_;
  std::string runner_;
  SdkTraits sdk_;
  std::vector<AppliedTransform> applied_;
};

}  // namespace lowtide::beam
