// Prints how many watermark transitions a recording has. Usage: count-transitions FILE
#include <cstdio>

#include "lowtide/replay/format/reader.h"

int main(int /*argc*/, char** argv) {
  using namespace lowtide;
  struct Counter final : replay::TraceSink {
    void event(const replay::Stamp& /*stamp*/, const Event& event) override {
      if (std::holds_alternative<event::WatermarkMoved>(event)) ++transitions;
    }
    unsigned long transitions = 0;
  } counter;
  replay::read_recording(argv[1], counter);
  std::printf("%lu\n", counter.transitions);
}
