#include "lowtide/engine/windowing/open_window.h"

#include "lowtide/engine/model/codec.h"
#include "lowtide/engine/windowing/pane_values.h"

namespace lowtide {
namespace {

constexpr std::string_view kStatusCell = "status";
constexpr std::string_view kValuesCell = "values";
constexpr std::string_view kWindowTimer = "window";
constexpr std::string_view kTriggerTimer = "trigger";

constexpr ChoiceSite kTriggerTiming{"trigger-timing"};
enum class Firing : std::uint8_t { kAfterBundle, kAtOnce, kInLaterBundle };
constexpr std::uint32_t kFirings = 3;

}  // namespace

OpenWindow::OpenWindow(GroupingContext& context, Bytes key, Window window)
    : context_(context),
      cell_{std::move(key), std::move(window)},
      clock_{context.input_watermark > end(), context.now},
      stored_status_(context.bundle.read_state(cell(kStatusCell))),
      status_(stored_status_.empty() ? WindowStatus{context.trigger.start()}
                                     : WindowStatus::decode(stored_status_)) {}

const Cell& OpenWindow::cell(std::string_view name) {
  cell_.name = name;
  return cell_;
}

// ---- Values

template <typename Visit>
void OpenWindow::each_bag(Visit visit) {
  if (status_.bags.empty()) return visit(cell(kValuesCell));
  for (const std::uint64_t bag : status_.bags) visit(Cell{cell_.key, {}, std::to_string(bag)});
}

Bytes OpenWindow::read_values() {
  Bytes values;
  each_bag([&](const Cell& bag) {
    Bytes part = context_.bundle.read_state(bag);
    if (values.empty()) {
      values = std::move(part);
    } else {
      values += part;
    }
  });
  values += unsaved_values_;
  return values;
}

void OpenWindow::clear_values() {
  each_bag([&](const Cell& bag) { context_.bundle.clear_state(bag); });
  if (status_.bags.size() > 1) status_.bags.resize(1);
  unsaved_values_.clear();
  status_.old_values = 0;
}

void OpenWindow::drop_new_values() {
  context_.dropped_finished +=
      static_cast<std::uint32_t>(count_values(read_values()) - status_.old_values);
  clear_values();
  status_.has_new_values = false;
  status_.output_time = kPlusInfinity;
}

// ---- Records

void OpenWindow::absorb(OpenWindow&& other) {
  const WindowStatus& from = other.status_;
  context_.trigger.merge(status_.trigger, from.trigger, clock_);
  status_.bags.insert(status_.bags.end(), from.bags.begin(), from.bags.end());
  status_.has_new_values = status_.has_new_values || from.has_new_values;
  status_.old_values += from.old_values;
  if (from.output_time != kPlusInfinity) hold_output_at(from.output_time);
  other.erase();
  if (finished()) drop_new_values();
}

void OpenWindow::add(std::span<Record* const> records) {
  std::optional<Firing> firing;
  for (const Record* record : records) {
    accept(*record);
    if (!ready()) continue;
    if (!firing) firing = static_cast<Firing>(context_.bundle.choose(kTriggerTiming, kFirings));
    if (firing == Firing::kAtOnce) fire();
  }
  if (firing == Firing::kInLaterBundle) return save(context_.bundle.now_us() / kMillisecond);
  if (status_.has_new_values && ready()) fire();
  save(TriggerMachine::next_wake(status_.trigger, clock_.now));
}

void OpenWindow::accept(const Record& record) {
  if (finished()) {
    ++context_.dropped_finished;
    return;
  }
  Encoder(unsaved_values_).bytes(record.value);
  status_.has_new_values = true;
  context_.trigger.on_record(status_.trigger, clock_);
  if (clock_.window_ended) {
    context_.accepted_late = true;
  } else if (record.timestamp >= context_.output_watermark ||
             context_.strategy.output_time == OutputTime::kEndOfWindow) {
    hold_output_at(record.timestamp);
  }
}

void OpenWindow::hold_output_at(Timestamp time) {
  Timestamp& held = status_.output_time;
  time = context_.strategy.output_time == OutputTime::kEndOfWindow ? end() : std::min(time, end());
  const bool latest = context_.strategy.output_time == OutputTime::kLatest && held != kPlusInfinity;
  held = latest ? std::max(held, time) : std::min(held, time);
}

// ---- Panes

bool OpenWindow::on_timer(const Timer& timer) {
  if (timer.domain == TimeDomain::kEvent) {
    status_.timer_time = kPlusInfinity;
  } else {
    status_.wake_time = kPlusInfinity;
    clock_.now = std::max(clock_.now, timer.time);
  }
  if (context_.expired(cell_.window)) {
    if (!finished()) emit_pane(/*last=*/true);
    erase();
    return false;
  }
  if (ready()) fire();
  save(TriggerMachine::next_wake(status_.trigger, clock_.now));
  return true;
}

void OpenWindow::fire() {
  context_.trigger.fire(status_.trigger, clock_);
  emit_pane(finished());
}

PaneTiming OpenWindow::timing() const {
  if (status_.nonspeculative_panes > 0 || context_.output_watermark > end())
    return PaneTiming::kLate;
  if (!clock_.window_ended) return PaneTiming::kEarly;
  // Only a hold proves that the output has not passed the window since this worker last heard.
  const bool held = std::min(status_.timer_hold, status_.output_time) <= end();
  return held ? PaneTiming::kOnTime : PaneTiming::kLate;
}

void OpenWindow::emit_pane(bool last) {
  const WindowingStrategy& strategy = context_.strategy;
  Pane pane{timing(), status_.panes == 0, last, status_.panes, -1};
  const bool wanted = status_.has_new_values || (last && strategy.fire_empty_closing_pane) ||
                      (pane.timing == PaneTiming::kOnTime && strategy.fire_empty_on_time_pane);
  if (wanted) {
    ++status_.panes;
    if (pane.timing != PaneTiming::kEarly)
      pane.nonspeculative_index = status_.nonspeculative_panes++;
    Bytes values = read_values();
    const std::uint64_t count = count_values(values);
    Bundle& bundle = context_.bundle;
    bundle.note(event::PaneFired{bundle.place().stage, cell_.key, cell_.window, pane,
                                 static_cast<std::uint32_t>(count - status_.old_values)});
    if (count > 1) vary_value_order(bundle, values);
    bundle.emit(0, {cell_.key, std::move(values), std::min(status_.output_time, end()),
                    cell_.window, pane});
    status_.old_values = count;
    status_.has_new_values = false;
    status_.output_time = kPlusInfinity;
  }
  if (last || (wanted && strategy.accumulation == Accumulation::kDiscarding)) clear_values();
}

// ---- Storage

void OpenWindow::save(Timestamp wake_time) {
  Bundle& bundle = context_.bundle;
  if (!unsaved_values_.empty()) {
    if (status_.bags.empty()) {
      bundle.append_state(cell(kValuesCell), unsaved_values_);
    } else {
      bundle.append_state({cell_.key, {}, std::to_string(status_.bags.back())}, unsaved_values_);
    }
  }
  set_event_timer();
  if (finished()) wake_time = kPlusInfinity;
  if (wake_time != status_.wake_time) {
    status_.wake_time = wake_time;
    if (wake_time == kPlusInfinity) {
      bundle.clear_timer(cell(kTriggerTimer));
    } else {
      bundle.set_timer({cell(kTriggerTimer), TimeDomain::kProcessing, wake_time});
    }
  }
  const Bytes status = status_.encode();
  if (status == stored_status_) return;
  if (!stored_status_.empty()) bundle.clear_state(cell(kStatusCell));
  bundle.append_state(cell(kStatusCell), status);
}

void OpenWindow::set_event_timer() {
  // A timer for the end that is due but has not fired still owes the on-time pane.
  const bool end_to_come = !clock_.window_ended || status_.timer_time == end();
  const Timestamp time =
      end_to_come ? end() : cell_.window.expiry(context_.strategy.allowed_lateness_ms);
  const Timestamp hold = std::min(status_.output_time, time);
  if (time == status_.timer_time && hold == status_.timer_hold) return;
  status_.timer_time = time;
  status_.timer_hold = hold;
  context_.bundle.set_timer({.cell = cell(kWindowTimer), .time = time, .hold = hold});
}

void OpenWindow::erase() {
  Bundle& bundle = context_.bundle;
  if (!stored_status_.empty()) bundle.clear_state(cell(kStatusCell));
  if (status_.timer_time != kPlusInfinity) bundle.clear_timer(cell(kWindowTimer));
  if (status_.wake_time != kPlusInfinity) bundle.clear_timer(cell(kTriggerTimer));
}

}  // namespace lowtide
