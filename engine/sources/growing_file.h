// A text file that is still being written, as a source of lines. It ends once it is read-only.
#pragma once

#include "lowtide/engine/model/processor.h"

namespace lowtide {

/// Tells apart the files that have borne one name.
using FileId = std::uint64_t;
inline constexpr FileId kNoFile = 0;

struct FileStatus {
  /// The file that took over the name, once its writer has begun on it. Until then the writer may
  /// still be adding to the old one.
  FileId next = kNoFile;
  bool read_only = false;  ///< Only while the file bears the name.
};

/// All that the source asks of a file system.
class FileIo {
 public:
  virtual ~FileIo() = default;
  /// The `next` of kNoFile is the first file.
  virtual FileStatus status(FileId file) = 0;
  /// Fewer than `most` bytes means that the file ends there, for now.
  virtual Bytes read(FileId file, std::int64_t offset, std::int64_t most) = 0;
};

struct GrowingFileOptions {
  Micros poll_us = 100 * kMillisecond;
  Millis step_ms = 1000;      ///< Line i has the timestamp i * step.
  bool arrival_time = false;  ///< Or else the processing time at which it is read.
};

/// Gives each worker its access to the file.
using FileOpener = std::function<std::shared_ptr<FileIo>(NodeId worker)>;

/// One record for each line, without its LF or CRLF. For an unbounded stage of kind kSplittable.
ProcessorFactory growing_file(FileOpener open, GrowingFileOptions options);

}  // namespace lowtide
