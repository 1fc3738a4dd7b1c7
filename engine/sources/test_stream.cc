#include "lowtide/engine/sources/test_stream.h"

#include <fmt/format.h>

#include "lowtide/engine/model/codec.h"

namespace lowtide {
namespace {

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

class ScriptReader final : public Processor {
 public:
  explicit ScriptReader(std::shared_ptr<const std::vector<ScriptStep>> script)
      : script_(std::move(script)) {}

  void process(Bundle& bundle) override {
    for (const Record& record : play_turn(bundle, *script_)) bundle.emit(0, record);
  }

 private:
  std::shared_ptr<const std::vector<ScriptStep>> script_;
};

}  // namespace

// Turn 0 is the impulse, and the turn after the script's last ends the stream.
std::span<const Record> play_turn(Bundle& bundle, const std::vector<ScriptStep>& script) {
  const std::uint32_t turn =
      bundle.resumed() ? Decoder(bundle.records().front().value).number32() : 0;
  if (bundle.must_truncate() || turn > script.size()) return {};

  Residual next{.script = ScriptTurn{.turn = turn + 1}};
  std::span<const Record> added;
  if (turn > 0) {
    next.script->clock_us = script[turn - 1].clock_us;
    next.watermark = script[turn - 1].watermark;
    added = script[turn - 1].add;
  }
  Encoder(next.record.value).number(turn + 1);
  next.progress = {fmt::format("step {} of {}", turn, script.size()), true, false,
                   static_cast<double>(script.size() - turn)};
  bundle.defer(std::move(next));
  return added;
}

ProcessorFactory test_stream(std::vector<StreamTurn> script) {
  return [shared = std::make_shared<const std::vector<ScriptStep>>(steps_of(std::move(script)))](
             NodeId) { return std::make_unique<ScriptReader>(shared); };
}

}  // namespace lowtide
