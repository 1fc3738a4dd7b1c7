// sink: publishes its records, and may acknowledge them once they are safe.
#include <utility>

#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

class AcknowledgingSink final : public DoFn {
 public:
  explicit AcknowledgingSink(const Site& site) : name_(site.name), outside_(site.outside) {}

  void start_bundle(Bundle& /*bundle*/) override { unacknowledged_.clear(); }
  void process(const Record& record, Context& context) override {
    context.bundle().publish(record);
    unacknowledged_.push_back(record);
  }
  void finalize() override { outside_->acknowledge(name_, std::exchange(unacknowledged_, {})); }

 private:
  std::string name_;
  std::shared_ptr<Outside> outside_;
  std::vector<Record> unacknowledged_;
};

void describe_sink(yaml::Fields& fields, kind::Sink& sink) {
  fields.optional("path", sink.path, yaml::path());
  fields.optional("acknowledge", sink.acknowledge, yaml::flag());
}

Stream attach_sink(const kind::Sink& sink, const Site& site) {
  if (!sink.acknowledge) return site.input.sink(site.name, site.expected);
  return site.input.then({.info = {.label = site.name, .assertion = site.expected},
                          .make_processor = Code(AcknowledgingSink(site)).processors({})});
}

}  // namespace

KindEntry sink_entry() { return kind_entry({.name = "sink"}, attach_sink, describe_sink); }

}  // namespace lowtide::scenarios
