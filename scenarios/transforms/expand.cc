// expand: a splittable DoFn over the offsets of each record.
#include "lowtide/scenarios/transforms/table.h"
#include "lowtide/scenarios/transforms/values.h"

namespace lowtide::scenarios {
namespace {

class Expander final : public Splittable {
 public:
  Expander(const kind::Expand& expand, const Site& site)
      : expand_(expand),
        name_(site.name),
        outside_(site.outside),
        side_windows_(site.sides.empty() ? nullptr : site.sides.front().windowing().windows) {}

  std::vector<Restriction> restrictions(const Record& element, Bundle& /*bundle*/) override {
    return {{.to = expand_.count.value_or(std::ssize(element.value))}};
  }

  Continuation read(Tracker& tracker) override {
    const Record& element = tracker.element();
    if (expand_.await_finalization && !outside_->acknowledged(name_, element)) {
      unacknowledged_ = element;
      return come_back();
    }
    const Bytes suffix = side_suffix(tracker);
    for (std::int64_t offset = tracker.rest().from; offset < tracker.rest().to; ++offset) {
      if (offset == expand_.stuck_at) return come_back();
      if (expand_.checkpoint_every > 0 && tracker.claims() == expand_.checkpoint_every) {
        return Continuation::resume_after(expand_.resume_after_us);
      }
      if (!tracker.claim(offset)) break;
      if (offset == 0) tracker.emit(element, 1);
      Record record = element;
      record.value += ":" + std::to_string(offset) + suffix;
      tracker.emit(std::move(record));
    }
    return Continuation::stop();
  }

  void finalize() override {
    if (unacknowledged_) outside_->acknowledge(name_, {*unacknowledged_});
    unacknowledged_.reset();
  }

  bool bounded(const Restriction& /*rest*/) const override { return expand_.bounded; }

 private:
  /// Polls, rather than spins, where the scenario gives no delay.
  Continuation come_back() const {
    return Continuation::resume_after(expand_.resume_after_us > 0 ? expand_.resume_after_us
                                                                  : 100 * kMillisecond);
  }

  Bytes side_suffix(const Tracker& tracker) const {
    if (!side_windows_) return "";
    const Window window = side_windows_->side_window(tracker.element().window);
    return ":" + joined_values(tracker.bundle().side_input(0, window));
  }

  kind::Expand expand_;
  std::string name_;
  std::shared_ptr<Outside> outside_;
  WindowFnPtr side_windows_;
  std::optional<Record> unacknowledged_;
};

void describe_expand(yaml::Fields& fields, kind::Expand& expand) {
  fields.optional("count", expand.count, yaml::integer(0, kNoEnd / 2));
  fields.optional("bounded", expand.bounded, yaml::flag());
  fields.optional("checkpoint-every", expand.checkpoint_every, yaml::integer(0));
  fields.optional("resume-after", expand.resume_after_us, yaml::duration_us());
  fields.optional("stuck-at", expand.stuck_at, yaml::integer(0));
  fields.optional("await-finalization", expand.await_finalization, yaml::flag());
}

Stream attach_expand(const kind::Expand& expand, const Site& site) {
  return site.input.splittable(
      site.name,
      [prototype = Expander(expand, site)] { return std::make_unique<Expander>(prototype); },
      expand.bounded, site.sides);
}

}  // namespace

KindEntry expand_entry() {
  return kind_entry({.name = "expand", .side = Side::kOptional, .second_output = "started"},
                    attach_expand, describe_expand);
}

}  // namespace lowtide::scenarios
