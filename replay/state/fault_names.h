// The kinds of fault that only make sense for a dataflow job.
#pragma once

#include <string_view>

namespace lowtide::job_fault {

/// A bundle on worker `entity` fails before the user's code runs.
inline constexpr const char* kBundleFailureBefore = "bundle-failure-before";
/// It fails after the user's code has run, and before it commits.
inline constexpr const char* kBundleFailureAfter = "bundle-failure-after";
/// After a bundle commits, the job is told to use `amount` workers. The entity is the coordinator.
inline constexpr const char* kRescale = "rescale";

constexpr bool fails_a_bundle(std::string_view kind) {
  return kind == kBundleFailureBefore || kind == kBundleFailureAfter;
}

}  // namespace lowtide::job_fault
