#include "lowtide/beam/model/side_inputs.h"

#include "lowtide/engine/model/codec.h"
#include "lowtide/engine/windowing/group_by_key.h"
#include "lowtide/engine/windowing/pane_values.h"

namespace lowtide::beam {
namespace {

/// A grouping that keeps, before each value, the index of the pane that the value came in.
class Firings final : public Processor {
 public:
  Firings(View view, std::unique_ptr<Processor> grouping)
      : view_(view), grouping_(std::move(grouping)) {}

  void process(Bundle& bundle) override {
    for (Record& record : bundle.records()) {
      Bytes value;
      Encoder(value).integer(record.pane.index).bytes(record.value);
      record.value = std::move(value);
      record.window = view_.kept_under(std::move(record.window));
    }
    grouping_->process(bundle);
  }

 private:
  View view_;
  std::unique_ptr<Processor> grouping_;
};

std::int64_t pane_index(const Record& record) { return record.pane.index; }

void keep_latest_pane(std::vector<Record>& records) {
  if (records.empty()) return;
  const std::int64_t latest = std::ranges::max_element(records, {}, pane_index)->pane.index;
  std::erase_if(records, [latest](const Record& record) { return record.pane.index != latest; });
}

/// Undoes `Firings`.
std::vector<Record> elements_of(std::vector<Record> firings) {
  std::ranges::sort(firings, {}, pane_index);
  std::vector<Record> elements;
  for (const Record& firing : firings) {
    for (const std::string_view value : split_values(firing.value)) {
      Decoder in(value);
      Record& element = elements.emplace_back();
      element.pane.index = in.integer();
      element.value = in.bytes();
    }
  }
  return elements;
}

}  // namespace

View::View(const CollectionSpec& collection, bool singleton, std::optional<StageId> pane_reader,
           bool revision_1)
    : collection_(&collection),
      singleton_(singleton),
      pane_reader_(pane_reader),
      waits_for_expiry_(!revision_1 && has_firings() &&
                        collection.windowing.trigger.kind == Trigger::Kind::kNever) {}

Window View::kept_under(Window window) const {
  if (waits_for_expiry_) window.last = window.expiry(collection_->windowing.allowed_lateness_ms);
  return window;
}

// Batch runners give a bounded side input whole, whatever its trigger.
bool View::ready_on_first_pane() const {
  return !collection_->bounded && fires_early(collection_->windowing.trigger);
}

bool View::has_firings() const {
  const bool late_panes = pane_reader_ && collection_->windowing.allowed_lateness_ms > 0;
  return ready_on_first_pane() || (!collection_->bounded && late_panes);
}

ProcessorFactory View::firings() const {
  const Windowing& windowing = collection_->windowing;
  // It discards whatever the collection's mode, so that each element is stored once.
  WindowingStrategy strategy{.trigger = windowing.trigger,
                             .allowed_lateness_ms = windowing.allowed_lateness_ms,
                             .fire_empty_on_time_pane = false};
  if (pane_reader_) {  // The trigger has had its say, and the panes that it fired are passed on.
    strategy.trigger = {ready_on_first_pane() ? Trigger::Kind::kAlways : Trigger::Kind::kDefault};
  }
  return [view = *this, make = group_by_key(std::move(strategy))](NodeId worker) {
    return std::make_unique<Firings>(view, make(worker));
  };
}

std::vector<Bytes> View::read(std::vector<Record> records, bool one_key) const {
  if (has_firings()) {
    if (!collection_->windowing.accumulating) keep_latest_pane(records);
    records = elements_of(std::move(records));
    if (pane_reader_) std::ranges::stable_sort(records, {}, pane_index);
  }
  if (pane_reader_ && one_key && (has_firings() || singleton_)) keep_latest_pane(records);
  std::vector<Bytes> values;
  values.reserve(records.size());
  for (Record& record : records) values.push_back(std::move(record.value));
  return values;
}

}  // namespace lowtide::beam
