// The steps that look at windows. Each sees its whole input, so none needs a trigger or a timer.
#include "lowtide/scenarios/reference/flow.h"

namespace lowtide::scenarios::reference {
namespace {

using Type = kind::Window::Type;
using Groups = std::map<std::pair<Bytes, Window>, std::vector<const Record*>>;

constexpr std::size_t kMostTicks = 10'000'000;

std::int64_t floor_quotient(std::int64_t dividend, std::int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

Window interval(Timestamp start, Millis size_ms) {
  return {std::clamp(start, kMinusInfinity, kGlobalWindowEnd),
          std::clamp(start + size_ms - 1, kMinusInfinity, kGlobalWindowEnd)};
}

Millis period_ms_of(const kind::Window& windowing) {
  return windowing.type == Type::kFixed ? windowing.size_ms : windowing.period_ms;
}

/// The number of the first window that ends at or after `time`, where window 0 starts at the
/// offset.
std::int64_t first_window_number(const kind::Window& windowing, Timestamp time) {
  return floor_quotient(time - windowing.size_ms - windowing.offset_ms, period_ms_of(windowing)) +
         1;
}

Timestamp start_of_window(const kind::Window& windowing, std::int64_t number) {
  return windowing.offset_ms + number * period_ms_of(windowing);
}

Groups by_key_and_window(const Flow& flow) {
  require_on_time(flow);
  Groups groups;
  for (const Record& record : flow.records) groups[{record.key, record.window}].push_back(&record);
  return groups;
}

Groups merged_into_sessions(const Groups& groups) {
  std::vector<std::pair<std::pair<Bytes, Window>, std::vector<const Record*>>> sessions;
  for (const auto& [name, records] : groups) {
    const auto& [key, window] = name;
    if (sessions.empty() || sessions.back().first.first != key ||
        sessions.back().first.second.last < window.start) {
      sessions.emplace_back(name, records);
      continue;
    }
    auto& [session, members] = sessions.back();
    session.second.last = std::max(session.second.last, window.last);
    members.insert(members.end(), records.begin(), records.end());
    // The watermark waits for a record's timestamp, not for the start of its window.
    if (members.front()->timestamp > members.front()->window.start ||
        std::any_of(records.begin(), records.end(), [](const Record* record) {
          return record->timestamp > record->window.start;
        })) {
      throw Undetermined{"a session may close before another that overlaps it arrives"};
    }
  }
  return {sessions.begin(), sessions.end()};
}

Timestamp output_time_of(OutputTime rule, const std::vector<const Record*>& records,
                         const Window& window) {
  if (rule == OutputTime::kEndOfWindow) return window.last;
  const auto [earliest, latest] = std::minmax_element(
      records.begin(), records.end(),
      [](const Record* a, const Record* b) { return a->timestamp < b->timestamp; });
  return (*(rule == OutputTime::kEarliest ? earliest : latest))->timestamp;
}

/// Without late records.
bool fires_once(const Trigger& trigger) {
  return trigger.kind == Trigger::Kind::kDefault || trigger.kind == Trigger::Kind::kNever ||
         (trigger.kind == Trigger::Kind::kAfterWatermark &&
          trigger.children[0].kind == Trigger::Kind::kNever);
}

bool outlives_window(const Trigger& trigger) {
  return trigger.kind == Trigger::Kind::kAlways || trigger.kind == Trigger::Kind::kRepeatedly ||
         trigger.kind == Trigger::Kind::kAfterWatermark;
}

}  // namespace

std::vector<Window> windows_at(const kind::Window& windowing, Timestamp time) {
  if (windowing.type == Type::kGlobal) return {Window{}};
  if (time > kGlobalWindowEnd) throw Undetermined{"a record is past the end of time"};
  if (windowing.type == Type::kSessions) return {interval(time, windowing.gap_ms)};
  std::vector<Window> windows;
  for (std::int64_t number = first_window_number(windowing, time);
       start_of_window(windowing, number) <= time; ++number) {
    windows.push_back(interval(start_of_window(windowing, number), windowing.size_ms));
  }
  return windows;
}

void require_on_time(const Flow& flow) {
  const bool past_window =
      std::any_of(flow.records.begin(), flow.records.end(),
                  [](const Record& record) { return record.timestamp > record.window.last; });
  if (flow.may_be_late || past_window) throw Undetermined{"records may come late"};
}

Flow grouped(const Flow& input, std::optional<kind::Combine::Op> op) {
  const kind::Window& windowing = input.windowing;
  const bool merging = windowing.type == Type::kSessions;
  Flow output{{}, windowing};
  if (!fires_once(windowing.trigger)) {
    if (!outlives_window(windowing.trigger)) throw Undetermined{"its trigger may finish early"};
    output.panes = Panes{op, windowing.accumulation, merging};
  }
  Groups groups = by_key_and_window(input);
  if (merging) groups = merged_into_sessions(groups);
  for (const auto& [name, records] : groups) {
    std::vector<std::string> values;
    for (const Record* record : records) values.push_back(record->value);
    output.records.push_back({name.first, combined(op, values),
                              output_time_of(windowing.output_time, records, name.second),
                              name.second});
  }
  return output;
}

std::vector<Record> ticks(const Flow& input, const kind::Ticker& ticker) {
  if (ticker.domain != TimeDomain::kEvent) throw Undetermined{"it ticks in processing time"};
  std::vector<Record> output;
  for (const auto& [name, records] : by_key_and_window(input)) {
    const auto& [key, window] = name;
    if (window.is_global() && !ticker.rounds) throw Undetermined{"it ticks for ever"};
    Timestamp time = kPlusInfinity;
    for (const Record* record : records) {
      time = std::min(time, record->timestamp == kMinusInfinity ? 0 : record->timestamp);
    }
    for (std::int64_t tick = 1; !ticker.rounds || tick <= *ticker.rounds; ++tick) {
      time = shifted(time, ticker.period_ms);
      if (time > window.last) break;
      if (output.size() == kMostTicks) throw Undetermined{"it ticks too often to follow"};
      output.push_back({key, std::to_string(tick), time, window});
    }
  }
  return output;
}

std::string side_suffix(const Flow& side, const Record& main, bool by_key) {
  Window window;
  if (side.windowing.type != Type::kGlobal) {
    const std::int64_t number = first_window_number(side.windowing, main.window.last);
    window = interval(start_of_window(side.windowing, number), side.windowing.size_ms);
  }
  std::vector<std::string> values;
  for (const Record& record : side.records) {
    if (record.window == window && (!by_key || record.key == main.key))
      values.push_back(record.value);
  }
  return ":" + sorted_and_joined(std::move(values));
}

}  // namespace lowtide::scenarios::reference
