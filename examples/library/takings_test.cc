// The same programs under GoogleTest.
#include "takings.h"

#include "lowtide/tools/library/gtest.h"
#include "meter.h"

using lowtide::tools::passes_seeds;

TEST(Takings, ATotalInTheEngineSurvivesFaults) {
  EXPECT_TRUE(passes_seeds(takings::add_in_the_engine, {.seeds = 200}));
}

TEST(Takings, ATotalInMemoryDoesNot) {
  EXPECT_FALSE(passes_seeds(takings::add_in_memory, {.seeds = 200}));
}

TEST(Meter, ACarefulReaderSurvivesStalePages) {
  EXPECT_TRUE(passes_seeds(meter::read_carefully, {.seeds = 200}));
}
