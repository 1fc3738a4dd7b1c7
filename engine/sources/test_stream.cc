#include "lowtide/engine/sources/test_stream.h"

#include <fmt/format.h>

#include "lowtide/engine/model/codec.h"

namespace lowtide {
namespace {

struct ScriptStep {
  std::vector<Record> add{};
  Timestamp watermark = kMinusInfinity;
  Micros clock_us = 0;  ///< From the moment that this step commits.
};

/// A wait is a step of its own, so that the clock moves only once the turn before has come to rest,
/// and the timers that it makes due fire before the records that follow.
std::vector<ScriptStep> steps_of(std::vector<StreamTurn> script) {
  std::vector<ScriptStep> steps;
  Micros clock_us = 0;
  for (StreamTurn& turn : script) {
    clock_us = after(clock_us, turn.wait_us);
    if (turn.wait_us > 0) steps.push_back({.clock_us = clock_us});
    steps.push_back({std::move(turn.add), turn.watermark, clock_us});
  }
  return steps;
}

/// Turn 0 is the impulse, and the turn after the script's last ends the stream.
class ScriptReader final : public Processor {
 public:
  explicit ScriptReader(std::shared_ptr<const std::vector<ScriptStep>> script)
      : script_(std::move(script)) {}

  void process(Bundle& bundle) override {
    const std::vector<ScriptStep>& script = *script_;
    const std::uint32_t turn =
        bundle.resumed() ? Decoder(bundle.records().front().value).number32() : 0;
    if (bundle.must_truncate() || turn > script.size()) return;

    Residual next{.script = ScriptTurn{.turn = turn + 1}};
    if (turn > 0) {
      next.script->clock_us = script[turn - 1].clock_us;
      for (const Record& record : script[turn - 1].add) bundle.emit(0, record);
      next.watermark = script[turn - 1].watermark;
    }
    Encoder(next.record.value).number(turn + 1);

    next.progress = {fmt::format("step {} of {}", turn, script.size()), true, false,
                     static_cast<double>(script.size() - turn)};
    bundle.defer(std::move(next));
  }

 private:
  std::shared_ptr<const std::vector<ScriptStep>> script_;
};

}  // namespace

ProcessorFactory test_stream(std::vector<StreamTurn> script) {
  return [shared = std::make_shared<const std::vector<ScriptStep>>(steps_of(std::move(script)))](
             NodeId) { return std::make_unique<ScriptReader>(shared); };
}

}  // namespace lowtide
