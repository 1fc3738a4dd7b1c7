// What the coordinator and the workers say to one another. Any message may be lost or repeated.
//
// Invariant: for all work pending anywhere, the coordinator knows of a hold at or before it. Within
// a shard a commit only moves holds downstream, so an old report errs on the safe side. Between
// shards, a receiver sends its Receipt only once the coordinator has acknowledged a Report that
// covers the arrival, and the sender keeps its own hold until then.
#pragma once

#include "lowtide/engine/cluster/work.h"

namespace lowtide::cluster {

/// Counts the starts of one worker, from 1.
using Life = std::uint32_t;

/// Later than any watermark.
inline constexpr Timestamp kNever = kPlusInfinity + 1;

struct Owner {
  NodeId worker = kNoNode;
  Life life = 0;
  Epoch epoch = 0;
};

struct Assignment {
  std::vector<Owner> owners;         ///< By shard.
  std::vector<std::uint32_t> salts;  ///< By stage: decides which shard has which key.
};

/// The whole truth about one place; never a difference from an earlier report.
struct PlaceReport {
  Place place;
  Timestamp input_hold = kPlusInfinity;
  Timestamp output_hold = kPlusInfinity;
  Timestamp wake_at_input = kNever;  ///< The input watermark at which a timer needs attention.
  bool awaits_side_input = false;
  bool busy = false;  ///< Whether it will do something with no watermark or clock moving first.
  std::uint32_t script_turn = 0;
  Micros script_clock_us = 0;

  bool idle() const { return *this == PlaceReport{place}; }
  friend bool operator==(const PlaceReport&, const PlaceReport&) = default;
};

struct ShardReport {
  ShardId shard = 0;
  Epoch epoch = 0;
  bool complete = false;  ///< Whether places left out are idle, rather than unchanged.
  std::vector<PlaceReport> places{};
};

struct JobFailure {
  std::string transform;
  std::string message;
};

/// Worker to coordinator. A worker repeats one report until it is acknowledged.
struct Report {
  Epoch coordinator = 0;
  Life life = 0;
  std::uint64_t sequence = 0;
  std::uint64_t seen_version = 0;
  std::vector<ShardReport> shards{};
  std::optional<JobFailure> failure{};
};

struct StageWatermarks {
  StageId stage = 0;
  Timestamp input = kMinusInfinity;
  Timestamp output = kMinusInfinity;
};

/// Coordinator to worker. Each has all that the worker has not yet confirmed, so it replaces
/// those before it.
struct Update {
  Epoch coordinator = 0;
  std::uint64_t version = 0;
  Life acked_life = 0;
  std::uint64_t acked_sequence = 0;
  bool wants_reply = false;
  bool draining = false;
  std::shared_ptr<const Assignment> assignment{};
  std::optional<Micros> script_clock_us{};
  std::uint32_t script_turn = 0;
  std::vector<StageWatermarks> watermarks{};
};

/// Worker to worker, repeated until its Receipt comes.
struct Delivery {
  WorkId id = kNoWork;
  WorkId floor = kNoWork;  ///< Every earlier delivery between these two shards has its receipt.
  Batch batch;
};

struct Receipt {
  WorkId id = kNoWork;
  ShardId sender = 0;
  ShardId receiver = 0;
};

struct Stop {};
struct Stopped {};
/// There is a new Command in storage.
struct Nudge {};

struct Packet final : Message {
  using Body = std::variant<Report, Update, Delivery, Receipt, Stop, Stopped, Nudge>;
  template <typename Content>
  Packet(std::in_place_t /*tag*/, Content&& content) : body(std::forward<Content>(content)) {}
  Body body;
};

template <typename Content>
MessagePtr packet(Content&& content) {
  return std::make_shared<const Packet>(std::in_place, std::forward<Content>(content));
}

/// The message's body if it is a T, else null. Only packets travel within a job.
template <typename T>
const T* body_if(const MessagePtr& message) {
  return std::get_if<T>(&static_cast<const Packet&>(*message).body);
}

/// When to say a thing again. The gaps double, so that a long outage costs few steps.
class Backoff {
 public:
  static constexpr Micros kFirstGap = 200 * kMillisecond;
  static constexpr Micros kLongestGap = kHour;

  Micros due_us() const { return due_us_; }
  void start(Micros now_us) {
    gap_us_ = kFirstGap;
    due_us_ = after(now_us, gap_us_);
  }
  void repeat(Micros now_us) {
    gap_us_ = std::min(2 * gap_us_, kLongestGap);
    due_us_ = after(now_us, gap_us_);
  }
  void stop() { due_us_ = kForever; }

 private:
  Micros gap_us_ = kFirstGap;
  Micros due_us_ = kForever;
};

}  // namespace lowtide::cluster
