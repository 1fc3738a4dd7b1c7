// The messages between a run's process and its JVM. The package lowtide.wire is its end.
//
// A message is four bytes of length, lowest first, and then its kind and its fields as an Encoder
// writes them. Only one side runs at a time. The JVM may make calls while it works on a request.
#pragma once

#include <cstdint>

namespace lowtide::beam::java {

enum class ToJvm : std::uint8_t {
  kReply,  ///< To a call.
  kDescribe,
  kRun,
  // Those of an Adapter.
  kProcess,
  kResume,
  kFinalize,
  kClose,
  kDiscard,
  kMapWindow,
  kMergeWindows,
};

/// Those marked "call" get a reply.
enum class FromJvm : std::uint8_t {
  // Each of these ends the work on a request.
  kDone,
  kSlept,
  kFailed,
  // Each of these ends the run, at any time.
  kBadInput,
  kBug,
  kAbandon,
  // Of the program.
  kStartJob,  ///< Call.
  kSleep,     ///< Call.
  kDrain,
  kCancel,
  kMetrics,        ///< Call.
  kCaughtFailure,  ///< Call.
  kProgramFailed,
  // Of any code.
  kNote,
  kWarn,
  kRaisedAt,
  kExcuse,
  kLeaveOut,
  kAddFile,
  kLeaveOutFiles,
  kSawEndOfGlobalWindow,
  kService,  ///< Call.
  // Of a bundle.
  kEmit,
  kPublishMetrics,
  kAssertionRan,
  kSaw,
  kObserve,
  kBlocked,
  kNextThread,  ///< Call.
  kSideInput,   ///< Call.
  kMergeCalls,  ///< Call.
  kSplitOrder,  ///< Call.
  kDefer,
  // Of a bundle with state.
  kNextCallback,  ///< Call.
  kSetTimer,
  kClearTimer,
  kBuffered,
  kReadState,  ///< Call.
  kAppendState,
  kClearState,
  kAddOrdered,
  kReadOrdered,  ///< Call.
  kClearOrdered,
  kPutInMultimap,
  kReadMultimap,  ///< Call.
  kMultimapKeys,  ///< Call.
  kRemoveFromMultimap,
};

/// What follows FromJvm::kService. All but the last get a reply.
enum class ServiceCall : std::uint8_t {
  kBegin,
  kAddSink,
  kHasMessages,
  kPublish,
  // Of Kafka.
  kAddRead,
  kTopics,
  kPartitions,
  kOffset,
  kFetch,
  kProduce,
  kCommit,
  // Of the real network.
  kReachedOut,
};

/// Both sides refuse another, as a jar and a command may come from different releases.
inline constexpr std::uint32_t kProtocolVersion = 1;

}  // namespace lowtide::beam::java
