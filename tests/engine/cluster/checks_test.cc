// The engine's checks of its own invariants fire.
#include <gtest/gtest.h>

#include "lowtide/engine/cluster/partition.h"

namespace lowtide::cluster {
namespace {

TEST(EngineChecks, AHoldCannotBeReleasedTwiceOrLieBeyondTheGlobalWindow) {
  HoldSet holds;
  holds.add(7);
  holds.remove(7);
  EXPECT_THROW(holds.remove(7), CheckFailed);
  EXPECT_THROW(holds.add(kPlusInfinity), CheckFailed);
}

}  // namespace
}  // namespace lowtide::cluster
