// A grouping stage on its own, with state and timers in memory and a watermark moved by hand.
#pragma once

#include <map>
#include <utility>

#include "lowtide/engine/windowing/group_by_key.h"
#include "lowtide/engine/windowing/pane_values.h"

namespace lowtide {

class Grouping final : private Bundle {
 public:
  explicit Grouping(WindowingStrategy strategy)
      : windows_(strategy.windows), processor_(group_by_key(std::move(strategy))(1)) {}

  /// One bundle of records, each with its timestamp as its value.
  void add(const std::vector<Timestamp>& times, const Bytes& key = "k") {
    for (const Timestamp time : times) {
      for (const Window& window : windows_->assign(time)) {
        records_.push_back({key, std::to_string(time), time, window});
      }
    }
    consumed += records_.size();
    processor_->process(*this);
    records_.clear();
  }

  /// Moves the input watermark, and leaves the timers that it makes due unfired.
  void move_watermark(Timestamp watermark) { input_watermark_ = watermark; }

  void advance_watermark(Timestamp watermark) {
    move_watermark(watermark);
    fire_timers();
  }

  void advance_clock(Millis span_ms) {
    now_ += span_ms;
    fire_timers();
  }

  void fire_timers() {
    processor_->process(*this);
    output_watermark_ = std::max(output_watermark_, std::min(input_watermark_, hold()));
  }

  std::vector<Record> take_panes() { return std::exchange(panes_, {}); }

  Timestamp hold() const {
    Timestamp earliest = kPlusInfinity;
    for (const auto& [cell, timer] : timers) earliest = std::min(earliest, timer.hold);
    return earliest;
  }

  static std::vector<Timestamp> values_of(const Record& pane) {
    std::vector<Timestamp> values;
    for (const std::string_view value : split_values(pane.value)) {
      values.push_back(std::stoll(std::string(value)));
    }
    return values;
  }

  std::map<std::string_view, std::uint32_t> choices;  ///< By site.
  std::map<Cell, Bytes> state;
  std::map<Cell, Timer> timers;
  std::map<event::DropReason, std::size_t> dropped;
  std::map<RarePath, int> rare_paths;
  std::size_t consumed = 0;
  std::size_t fired = 0;
  std::size_t timers_set = 0;
  std::size_t bytes_read = 0;
  std::size_t on_time_panes_behind_watermark = 0;

 private:
  Place place() const override { return {}; }
  std::span<Record> records() override { return records_; }

  std::optional<Timer> next_timer() override {
    const Timer* first = nullptr;
    for (const auto& [cell, timer] : timers) {
      const bool due =
          timer.domain == TimeDomain::kEvent ? input_watermark_ > timer.time : now_ >= timer.time;
      if (due && (first == nullptr || timer.time < first->time)) first = &timer;
    }
    if (first == nullptr || !records_.empty()) return std::nullopt;
    return std::move(timers.extract(first->cell).mapped());
  }

  void emit(std::uint32_t /*output*/, Record record) override {
    if (record.pane.timing != PaneTiming::kLate && record.timestamp < output_watermark_) {
      ++on_time_panes_behind_watermark;
    }
    panes_.push_back(std::move(record));
  }

  void note(Event event) override {
    if (const auto* pane = std::get_if<event::PaneFired>(&event)) fired += pane->records;
    if (const auto* drop = std::get_if<event::RecordsDropped>(&event)) {
      dropped[drop->reason] += drop->records;
    }
    if (const auto* rare = std::get_if<event::RarePathReached>(&event)) ++rare_paths[rare->path];
  }

  Bytes read_state(const Cell& cell) override {
    const auto found = state.find(cell);
    if (found == state.end()) return {};
    bytes_read += found->second.size();
    return found->second;
  }
  void append_state(const Cell& cell, std::string_view bytes) override { state[cell] += bytes; }
  void clear_state(const Cell& cell) override { state.erase(cell); }
  void set_timer(Timer timer) override {
    ++timers_set;
    timers[timer.cell] = timer;
  }
  void clear_timer(const Cell& cell) override { timers.erase(cell); }
  Timestamp input_watermark() const override { return input_watermark_; }
  Timestamp output_watermark() const override { return output_watermark_; }
  Micros now_us() override { return now_ * kMillisecond; }
  std::uint32_t choose(const ChoiceSite& site, std::uint32_t options) override {
    return choices[site.name] % options;
  }

  [[noreturn]] static void unused() { throw std::logic_error("a grouping has no use for this"); }
  void publish(Record /*record*/) override { unused(); }
  std::vector<Record> side_input(std::uint32_t /*index*/, const Window& /*window*/) override {
    unused();
  }
  bool resumed() const override { unused(); }
  bool must_truncate() const override { unused(); }
  void defer(Residual /*residual*/) override { unused(); }
  bool draining() const override { unused(); }
  void sleep(Micros /*span_us*/) override { unused(); }

  WindowFnPtr windows_;
  std::unique_ptr<Processor> processor_;
  std::vector<Record> records_;
  std::vector<Record> panes_;
  Timestamp input_watermark_ = kMinusInfinity;
  Timestamp output_watermark_ = kMinusInfinity;
  Timestamp now_ = 0;
};

inline Trigger trigger_of(Trigger::Kind kind, std::vector<Trigger> children = {}) {
  return {kind, std::move(children)};
}
inline Trigger never() { return trigger_of(Trigger::Kind::kNever); }
inline Trigger after_count(std::int64_t count) {
  return {.kind = Trigger::Kind::kAfterCount, .count = count};
}
inline Trigger after_watermark(Trigger early = never(), Trigger late = never()) {
  return trigger_of(Trigger::Kind::kAfterWatermark, {std::move(early), std::move(late)});
}

}  // namespace lowtide
