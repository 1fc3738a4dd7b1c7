// What a real run keeps of the world outside. With these, the engine can be run again alone.
#pragma once

#include "lowtide/engine/sources/growing_file.h"
#include "lowtide/engine/sources/partitioned_log.h"
#include "lowtide/replay/trace.h"

namespace lowtide::scenarios {

/// The value of Input::kind for a real run.
inline constexpr const char* kRealInput = "real";

/// The values of Observation::kind. Recordings store the numbers: append only.
enum class Observed : std::uint8_t {
  kTurnEnded,  ///< The value is the number of calls in the step.
  kDrain,
  kCancel,
  kStoredRow,  ///< At the start of a run that resumes. The value is the table.
  // In the rest, the value is the position of a source in the scenario's pipeline.
  kText,  ///< The next part of a text-file.
  kFileStatus,
  kFileRead,
  kPartitions,
  kFetch,
  kStarted,  ///< All that the job starts from has been recorded. It has no value.
};

inline replay::Observation observed(Observed kind, std::int64_t value = 0, Bytes data = {}) {
  return {static_cast<std::uint8_t>(kind), value, std::move(data)};
}

/// Stands between one source on one node and its I/O. It gets a question, as an observation, and
/// a function that asks it. It returns the question's bytes with the answer's after them.
using Exchange = std::function<Bytes(replay::Observation question,
                                     const std::function<void(Bytes&)>& append_answer)>;

std::shared_ptr<FileIo> through(Exchange exchange, std::int64_t source, std::shared_ptr<FileIo> io);
std::shared_ptr<LogIo> through(Exchange exchange, std::int64_t source, std::shared_ptr<LogIo> io);

// Each of these takes apart what an Exchange returned, and throws std::out_of_range if it cannot.

struct SeenStatus {
  explicit SeenStatus(std::string_view data);
  FileId file;
  FileStatus status;
};

struct SeenRead {
  explicit SeenRead(std::string_view data);
  FileId file;
  std::int64_t offset;
  std::int64_t most;
  std::string_view bytes;
};

std::optional<std::int64_t> seen_partitions(std::string_view data);

struct SeenFetch {
  explicit SeenFetch(std::string_view data);
  std::int64_t partition;
  std::optional<Fetched> fetched;
};

}  // namespace lowtide::scenarios
