#include "lowtide/engine/windowing/window_status.h"

#include <array>

#include "lowtide/engine/model/codec.h"

namespace lowtide {
namespace {

/// Each time is written as a step from the one before. Most are equal, so a status is short enough
/// for a string to hold without allocating.
constexpr std::array kStatusTimes = {&WindowStatus::wake_time, &WindowStatus::output_time,
                                     &WindowStatus::timer_time, &WindowStatus::timer_hold};

}  // namespace

Bytes WindowStatus::encode() const {
  Bytes bytes;
  Encoder out(bytes);
  out.number(old_values * 2 + (has_new_values ? 1 : 0))
      .integer(panes)
      .integer(nonspeculative_panes);
  Timestamp previous = kPlusInfinity;
  for (const auto time : kStatusTimes) {
    out.integer(this->*time - previous);
    previous = this->*time;
  }
  out.number(bags.size());
  for (const std::uint64_t bag : bags) out.number(bag);
  for (const TriggerNodeState& node : trigger) {
    out.integer(node.records).integer(kPlusInfinity - node.due).number(node.fired ? 1 : 0);
  }
  return bytes;
}

WindowStatus WindowStatus::decode(std::string_view bytes) {
  WindowStatus status;
  Decoder in(bytes);
  const std::uint64_t values = in.number();
  status.has_new_values = values % 2 == 1;
  status.old_values = values / 2;
  status.panes = in.integer();
  status.nonspeculative_panes = in.integer();
  Timestamp previous = kPlusInfinity;
  for (const auto time : kStatusTimes) {
    previous += in.integer();
    status.*time = previous;
  }
  for (std::uint64_t left = in.number(); left > 0; --left) status.bags.push_back(in.number());
  while (!in.done()) {
    TriggerNodeState& node = status.trigger.emplace_back();
    node.records = in.integer();
    node.due = kPlusInfinity - in.integer();
    node.fired = in.number() != 0;
  }
  return status;
}

}  // namespace lowtide
