// Sweeps seeds in a GoogleTest test:
//
//   TEST(Orders, SurviveFaults) { EXPECT_TRUE(passes_seeds(run_orders, {.seeds = 1000})); }
#pragma once

#include <gtest/gtest.h>

#include "lowtide/tools/library/failing_seed.h"

namespace lowtide::tools {

/// Fails at the first seed whose verdict is not ok, or in which one of the test's assertions fails.
inline ::testing::AssertionResult passes_seeds(Program program, SeedOptions options = {}) {
  const ::testing::TestInfo& test = *::testing::UnitTest::GetInstance()->current_test_info();
  const std::string name = std::string(test.test_suite_name()) + "." + test.name();
  const std::optional<std::string> failure =
      find_failing_seed({.name = name,
                         .program = std::move(program),
                         .options = std::move(options),
                         .selection = {"--gtest_filter=" + name},
                         .assertion_failed = &::testing::Test::HasFailure});
  if (failure) return ::testing::AssertionFailure() << "\n" << *failure;
  return ::testing::AssertionSuccess();
}

}  // namespace lowtide::tools
