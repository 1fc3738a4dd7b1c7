#include "lowtide/scenarios/builder/do_fn.h"

namespace lowtide::scenarios {
namespace {

class DoFnProcessor final : public Processor {
 public:
  DoFnProcessor(std::unique_ptr<DoFn> fn, std::vector<SideInput> sides)
      : fn_(std::move(fn)), sides_(std::move(sides)) {}

  void process(Bundle& bundle) override {
    fn_->start_bundle(bundle);
    for (const Record& record : bundle.records()) {
      Context context(bundle, sides_, record);
      fn_->process(record, context);
    }
    while (const std::optional<Timer> timer = bundle.next_timer()) {
      const Window& window = timer->cell.window;
      const Record fired{timer->cell.key, {}, std::min(timer->hold, window.last), window};
      Context context(bundle, sides_, fired);
      fn_->on_timer(*timer, context);
    }
    fn_->finish_bundle(bundle);
  }
  void finalize() override { fn_->finalize(); }
  void close() override { fn_->close(); }

 private:
  std::unique_ptr<DoFn> fn_;
  std::vector<SideInput> sides_;
};

}  // namespace

void Context::emit(Bytes key, Bytes value, std::uint32_t output) {
  bundle_.emit(output, {std::move(key), std::move(value), current_.timestamp, current_.window,
                        current_.pane});
}

Timestamp Context::now_ms() {
  bundle_.tell(event::CodeObserved{bundle_.place(), event::Activity::kReadClock});
  return bundle_.now_us() / kMillisecond;
}

const Cell& Context::cell(const std::string& name) {
  if (!cell_ || cell_->key != current_.key || cell_->window != current_.window) {
    cell_.emplace(Cell{current_.key, current_.window, name});
  } else if (cell_->name != name) {
    cell_->name = name;
  }
  return *cell_;
}

std::vector<Record> Context::side(std::uint32_t index) {
  return bundle_.side_input(index, sides_.at(index).map_window(current_.window));
}

void Context::write(const std::string& name, std::string_view bytes) {
  clear(name);
  append(name, bytes);
}

void Context::set_timer(const std::string& name, TimeDomain domain, Timestamp time, Timestamp hold,
                        Bytes payload) {
  bundle_.set_timer({.cell = cell(name),
                     .domain = domain,
                     .time = time,
                     .hold = hold,
                     .payload = std::move(payload)});
}

ProcessorFactory Code::processors(std::vector<SideInput> sides) const {
  return [make = make_, sides = std::move(sides)](NodeId) {
    return std::make_unique<DoFnProcessor>(make(), sides);
  };
}

}  // namespace lowtide::scenarios
