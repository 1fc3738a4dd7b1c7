// Hands each record and timer of a bundle to its window. Every record is counted exactly once: in
// the first pane that holds it, or as dropped.
#include "lowtide/engine/windowing/group_by_key.h"

#include <map>

#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/windowing/merging_windows.h"

namespace lowtide {
namespace {

struct GroupingRules {
  explicit GroupingRules(WindowingStrategy given)
      : strategy(std::move(given)),
        trigger(strategy.trigger),
        merging(strategy.windows->merging()) {}

  WindowingStrategy strategy;
  TriggerMachine trigger;
  bool merging;
};

/// Calls `visit` with each run of records that are equivalent under `less`, in arrival order.
template <typename Less, typename Visit>
void for_each_group(std::vector<Record*>& records, Less less, Visit visit) {
  std::stable_sort(records.begin(), records.end(), less);
  for (auto first = records.begin(); first != records.end();) {
    const auto end = std::find_if(first + 1, records.end(),
                                  [&](const Record* record) { return less(*first, record); });
    visit(std::span<Record* const>(first, end));
    first = end;
  }
}

std::vector<Record*> unexpired_records(GroupingContext& context) {
  const std::span<Record> all = context.bundle.records();
  std::vector<Record*> records;
  records.reserve(all.size());
  for (Record& record : all) {
    if (context.expired(record.window)) {
      ++context.dropped_expired;
    } else {
      records.push_back(&record);
    }
  }
  return records;
}

void group_without_merging(GroupingContext& context) {
  std::vector<Record*> records = unexpired_records(context);
  const auto by_key_and_window = [](const Record* a, const Record* b) {
    const int order = a->key.compare(b->key);
    return order != 0 ? order < 0 : a->window < b->window;
  };
  for_each_group(records, by_key_and_window, [&](std::span<Record* const> group) {
    OpenWindow(context, std::move(group[0]->key), group[0]->window).add(group);
  });
  while (std::optional<Timer> timer = context.bundle.next_timer()) {
    OpenWindow(context, std::move(timer->cell.key), timer->cell.window).on_timer(*timer);
  }
}

void group_with_merging(GroupingContext& context) {
  // Each key's list of windows is read and written once, however many of them close.
  std::map<Bytes, MergingWindows> keys;
  const auto windows_of = [&](const Bytes& key) -> MergingWindows& {
    return keys.try_emplace(key, context, key).first->second;
  };
  std::vector<Record*> records = unexpired_records(context);
  for_each_group(
      records, [](const Record* a, const Record* b) { return a->key < b->key; },
      [&](std::span<Record* const> group) { windows_of(group[0]->key).add(group); });
  while (const std::optional<Timer> timer = context.bundle.next_timer()) {
    const Cell& cell = timer->cell;
    if (!OpenWindow(context, cell.key, cell.window).on_timer(*timer)) {
      windows_of(cell.key).forget(cell.window);
    }
  }
  for (auto& [key, windows] : keys) windows.save();
}

void report_grouping(const GroupingContext& context) {
  Bundle& bundle = context.bundle;
  const auto dropped = [&](event::DropReason reason, std::uint32_t records) {
    if (records > 0) bundle.note(event::RecordsDropped{bundle.place().stage, reason, records});
  };
  dropped(event::DropReason::kWindowExpired, context.dropped_expired);
  dropped(event::DropReason::kTriggerFinished, context.dropped_finished);
  if (context.merged) bundle.note(event::RarePathReached{RarePath::kWindowsMerged});
  if (context.accepted_late) bundle.note(event::RarePathReached{RarePath::kLateRecordAccepted});
}

class GroupByKey final : public Processor {
 public:
  explicit GroupByKey(std::shared_ptr<const GroupingRules> rules) : rules_(std::move(rules)) {}

  void process(Bundle& bundle) override {
    GroupingContext context{rules_->strategy, rules_->trigger, bundle, bundle.input_watermark(),
                            bundle.output_watermark()};
    if (rules_->trigger.reads_processing_time()) context.now = bundle.now_us() / kMillisecond;
    if (rules_->merging) {
      group_with_merging(context);
    } else {
      group_without_merging(context);
    }
    report_grouping(context);
  }

 private:
  std::shared_ptr<const GroupingRules> rules_;
};

}  // namespace

ProcessorFactory group_by_key(WindowingStrategy strategy) {
  if (strategy.allowed_lateness_ms < 0) throw InputError("allowed lateness must not be negative");
  return [rules = std::make_shared<const GroupingRules>(std::move(strategy))](NodeId /*worker*/) {
    return std::make_unique<GroupByKey>(rules);
  };
}

}  // namespace lowtide
