// Records a run as it goes, so that whatever has been written can be read.
#pragma once

#include <string_view>

#include "lowtide/replay/format/entry.h"

namespace lowtide::replay {

/// Takes the next bytes of a recording. It may throw.
using ByteSink = std::function<void(std::string_view)>;

/// `begin` throws InputError if the file cannot be made or is one of the run's inputs. A later
/// failure to write does not disturb the run: `end` throws it.
class RecordingWriter final : public TraceSink {
 public:
  /// The file is not touched before `begin`, and one that is there stays until a job starts.
  explicit RecordingWriter(std::string path);
  explicit RecordingWriter(ByteSink output);
  /// Flushes, so that a run that ended in an exception leaves all that it did.
  ~RecordingWriter() override;
  RecordingWriter(const RecordingWriter&) = delete;
  RecordingWriter& operator=(const RecordingWriter&) = delete;

  void begin(const RunSpec& spec) override;
  void event(const Stamp& stamp, const Event& event) override;
  void decision(const Stamp& stamp, const sim::Decision& decision) override;
  void observation(const Stamp& stamp, const Observation& observation) override;
  void end(const Outcome& outcome) override;

  /// Makes everything so far readable. The writer does so by itself every 64 KiB, as a job starts,
  /// before each bundle of a user's program, and five times a second in a real run.
  void flush();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lowtide::replay
