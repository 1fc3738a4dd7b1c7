#include "lowtide/engine/sources/test_stream.h"

#include <fmt/format.h>

#include "lowtide/engine/model/codec.h"

namespace lowtide {
namespace {

/// Turn 0 is the impulse, and the turn after the script's last ends the stream.
class ScriptReader final : public Processor {
 public:
  explicit ScriptReader(std::shared_ptr<const std::vector<StreamTurn>> script)
      : script_(std::move(script)) {}

  void process(Bundle& bundle) override {
    const std::vector<StreamTurn>& script = *script_;
    const std::uint32_t turn =
        bundle.resumed() ? Decoder(bundle.records().front().value).number32() : 0;
    if (bundle.must_truncate() || turn > script.size()) return;

    Residual next;
    if (turn > 0) {
      for (const Record& record : script[turn - 1].add) bundle.emit(0, record);
      next.watermark = script[turn - 1].watermark;
    }
    Encoder(next.record.value).number(turn + 1);
    next.delay_us = turn < script.size() ? script[turn].wait_us : 0;
    next.script = ScriptTurn{.turn = turn + 1};
    next.progress = {fmt::format("turn {} of {}", turn, script.size()), true, false,
                     static_cast<double>(script.size() - turn)};
    bundle.defer(std::move(next));
  }

 private:
  std::shared_ptr<const std::vector<StreamTurn>> script_;
};

}  // namespace

ProcessorFactory test_stream(std::vector<StreamTurn> script) {
  return [shared = std::make_shared<const std::vector<StreamTurn>>(std::move(script))](NodeId) {
    return std::make_unique<ScriptReader>(shared);
  };
}

}  // namespace lowtide
