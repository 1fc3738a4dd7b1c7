// A file that is written under another name, and takes its own only once it is worth keeping.
#pragma once

#include <string>

namespace lowtide::replay {

/// A device or a pipe, which a rename would destroy.
bool is_stream(const std::string& path);

/// It opens nothing. It removes what was written to `path()`, unless that was published.
class DraftFile {
 public:
  /// A stream is written in place. With `new_in_place`, so is a file that does not exist yet.
  explicit DraftFile(const std::string& target, bool new_in_place = false);
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  /// Where to write.
  const std::string& path() const { return path_; }
  /// Returns false, with errno set, if it could not be renamed.
  bool publish();

 private:
  std::string target_;  ///< With symbolic links resolved, so that they stay.
  std::string path_;
  bool pending_;
};

}  // namespace lowtide::replay
