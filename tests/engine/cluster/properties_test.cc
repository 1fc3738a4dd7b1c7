// Laws of event time and of the engine's encoding, on generated values.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "lowtide/engine/model/codec.h"

namespace lowtide {
namespace {

/// RapidCheck with a fixed seed, so that a failure repeats.
template <typename Property>
bool holds(const Property& property) {
  setenv("RC_PARAMS", "seed=1 max_success=500", 0);  // NOLINT(concurrency-mt-unsafe)
  return rc::check(property);
}

/// Mostly near the ends of time, where arithmetic goes wrong.
Timestamp any_time() {
  const Timestamp near =
      *rc::gen::element(kMinusInfinity, Timestamp{0}, kGlobalWindowEnd, kPlusInfinity);
  return std::clamp(near + *rc::gen::arbitrary<std::int32_t>(), kMinusInfinity, kPlusInfinity);
}

TEST(Properties, ShiftingTimeKeepsOrderAndNeverWraps) {
  EXPECT_TRUE(holds([](Millis span_ms) {
    const Timestamp one = any_time();
    const Timestamp other = any_time();
    const Timestamp moved = shifted(one, span_ms);
    RC_ASSERT(moved >= kMinusInfinity && moved <= kPlusInfinity);
    RC_ASSERT((span_ms >= 0 ? moved >= one : moved <= one));
    RC_ASSERT(one > other || moved <= shifted(other, span_ms));
  }));
}

TEST(Properties, ARecordReadsBackWholeAndNoPrefixOfItReads) {
  EXPECT_TRUE(holds([](const Bytes& key, const Bytes& value, const Bytes& tag, std::int64_t index) {
    const Record record{key, value, any_time(), Window{any_time(), any_time(), tag},
                        Pane{PaneTiming::kLate, index % 2 == 0, false, index, -1}};
    Bytes bytes;
    Encoder(bytes).record(record);
    Decoder in(bytes);
    RC_ASSERT(in.record() == record);
    RC_ASSERT(in.done());
    bytes.resize(*rc::gen::inRange<std::size_t>(0, bytes.size()));
    RC_ASSERT_THROWS_AS(Decoder(bytes).record(), std::out_of_range);
  }));
}

}  // namespace
}  // namespace lowtide
