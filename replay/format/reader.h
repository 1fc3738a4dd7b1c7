// Reads a recording in one pass, holding one frame at a time.
//
// Whatever it hands out is checked: enumerations are in range; an event follows a JobPlanned, and
// its stages, shards and nodes exist in that job; a stage's inputs come before it; steps never go
// back. Work ids, timestamps and the numbers in decisions may be anything.
//
// A recording that stops short gives its prefix and no outcome. A damaged one throws InputError.
#pragma once

#include "lowtide/replay/format/entry.h"

namespace lowtide::replay {

/// Fills the buffer as far as it can. Returns how many bytes it gave: 0 if there are none for now.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;

/// Reads from `bytes`, which must outlive it.
ByteSource source_of(std::string_view bytes);

class RecordingReader {
 public:
  /// Both read the head. `name` is for messages.
  explicit RecordingReader(const std::string& path);
  RecordingReader(ByteSource source, std::string name);
  ~RecordingReader();
  RecordingReader(const RecordingReader&) = delete;
  RecordingReader& operator=(const RecordingReader&) = delete;

  const RunSpec& spec() const;
  /// The kEngineRevision of the build that recorded it.
  std::uint32_t engine_revision() const;

  /// The next entry, valid until the next call, or null. If the recording is still growing, a later
  /// call may give more.
  const Entry* next();
  /// Calls `sink.begin` the first time, passes on the entries up to `last_step`, and calls
  /// `sink.end` if it reaches the outcome. Returns whether it did. It may be called again.
  bool feed(TraceSink& sink, sim::Step last_step = std::numeric_limits<sim::Step>::max());

  /// Set once the entries of a complete recording have all been read.
  const std::optional<Outcome>& outcome() const;
  /// Of the last entry read.
  const Stamp& last_stamp() const;
  /// Of the last JobPlanned read.
  const std::vector<StageInfo>& stages() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Feeds a whole file to `sink`. Returns its outcome, or nothing if it stops short.
std::optional<Outcome> read_recording(const std::string& path, TraceSink& sink);

}  // namespace lowtide::replay
