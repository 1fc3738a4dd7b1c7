// The heap of timers, held to an ordered map.
#include "lowtide/sim/kernel/timers.h"

#include <gmock/gmock.h>

#include <map>

#include "lowtide/sim/random.h"

namespace lowtide::sim {
namespace {

TEST(Timers, FireByTimeAndThenInTheOrderOfSettingWhateverIsCancelled) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    Timers timers;
    std::map<std::pair<Micros, int>, int> model;
    std::vector<std::pair<Timers::Handle, std::pair<Micros, int>>> handles;
    std::vector<int> fired;
    std::vector<int> expected;
    Micros now_us = 0;
    for (int number = 0; number < 1000; ++number) {
      const Micros due_us = now_us + random.between(0, 1 + static_cast<std::int64_t>(seed) * 20);
      handles.emplace_back(timers.set(due_us, [&fired, number] { fired.push_back(number); }),
                           std::pair{due_us, number});
      model[{due_us, number}] = number;
      // Some of these have fired, and their slots are in use again.
      for (std::uint64_t cancels = random.below(1 + seed % 4); cancels > 0; --cancels) {
        auto& [handle, key] = handles[handles.size() - 1 - random.below(handles.size()) % 8];
        timers.cancel(handle);
        model.erase(key);
      }
      timers.fire_until(now_us += random.between(0, 1));
      while (!model.empty() && model.begin()->first.first <= now_us) {
        expected.push_back(model.extract(model.begin()).mapped());
      }
      ASSERT_EQ(timers.next_us(), model.empty() ? kForever : model.begin()->first.first) << seed;
    }
    ASSERT_EQ(fired, expected) << seed;
    timers.clear();
    EXPECT_EQ(timers.next_us(), kForever);
  }
}

}  // namespace
}  // namespace lowtide::sim
