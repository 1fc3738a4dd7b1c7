// A run's fingerprint: its decisions, watermark transitions and committed output, in order.
//
// It is made of whole numbers alone, so it is the same on every build. It guards against accidents,
// not against an adversary.
#pragma once

#include "lowtide/replay/trace.h"

namespace lowtide::replay {

class Digest {
 public:
  void add(const Stamp& stamp, const Event& event);
  void add(const Stamp& stamp, const sim::Decision& decision);

  std::uint64_t value() const { return value_; }

 private:
  template <typename... Numbers>
  void mix(Numbers... numbers) {
    (mix_word(static_cast<std::uint64_t>(numbers)), ...);
  }
  void mix_word(std::uint64_t word);

  std::uint64_t value_ = 0x9e3779b97f4a7c15U;
};

}  // namespace lowtide::replay
