// A simulated growing file: all that ever happens to it, looked at as of the present.
#pragma once

#include <map>

#include "lowtide/engine/sources/growing_file.h"

namespace lowtide::scenarios {

/// The time since the start. It never goes back.
using SourceClock = std::function<Micros()>;

/// Changes are added in order of time. Ids are the caller's own.
class FileHistory {
 public:
  /// `next` takes over the name from `file`, which is kNoFile for the first.
  void succeed(Micros at_us, FileId file, FileId next) { files_[file].next = {at_us, next}; }
  void append(Micros at_us, FileId file, std::string_view bytes);
  /// Empties it. What is appended then begins at `offset`, and what lies before is unknown.
  void truncate(Micros at_us, FileId file, std::int64_t offset = 0);
  void make_read_only(Micros at_us, FileId file);

  /// Takes in what a read of the real file gave: new bytes, or proof of a truncation.
  void learn(Micros at_us, FileId file, std::int64_t offset, std::string_view bytes,
             bool reached_end);

  FileStatus status(Micros now_us, FileId file) const;
  Bytes read(Micros now_us, FileId file, std::int64_t offset, std::int64_t most) const;

 private:
  /// A file from one truncation to the next.
  struct Content {
    std::int64_t offset = 0;
    Bytes bytes{};
    std::map<Micros, std::size_t> sizes{};  ///< From each time on.
  };
  struct File {
    std::multimap<Micros, Content> contents{};
    std::pair<Micros, FileId> next{kForever, kNoFile};
    Micros read_only_us = kForever;
  };

  std::map<FileId, File> files_;
};

std::shared_ptr<FileIo> simulated_file(std::shared_ptr<const FileHistory> history,
                                       SourceClock clock);

}  // namespace lowtide::scenarios
