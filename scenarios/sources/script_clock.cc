#include "lowtide/scenarios/sources/script_clock.h"

namespace lowtide::scenarios {
namespace {

class ClockWinder final : public Processor {
 public:
  ClockWinder(std::unique_ptr<Processor> reader, std::shared_ptr<Micros> latest_us)
      : reader_(std::move(reader)), latest_us_(std::move(latest_us)) {}

  void process(Bundle& bundle) override {
    *latest_us_ = std::max(*latest_us_, bundle.now_us());
    reader_->process(bundle);
  }

 private:
  std::unique_ptr<Processor> reader_;
  std::shared_ptr<Micros> latest_us_;
};

}  // namespace

ProcessorFactory with_script_clock(
    const std::function<ProcessorFactory(const SourceClock&)>& make) {
  const auto latest_us = std::make_shared<Micros>(0);
  return [latest_us, readers = make([latest_us] { return *latest_us; })](NodeId worker) {
    return std::make_unique<ClockWinder>(readers(worker), latest_us);
  };
}

}  // namespace lowtide::scenarios
