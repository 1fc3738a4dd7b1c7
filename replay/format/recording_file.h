// The file that a recording is written to as its run goes.
//
// It takes its name only once the run has begun in earnest, so that a run which is refused leaves
// whatever was there.
#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

#include "lowtide/replay/files/draft_file.h"
#include "lowtide/replay/run_spec.h"

namespace lowtide::replay::format {

/// Whether the file begins as a recording does.
bool is_recording(const std::string& path);

class RecordingFile {
 public:
  /// Throws InputError if the file cannot be made, or is or may be one of the run's inputs.
  RecordingFile(std::string path, const Input& input);

  /// Both throw InputError.
  void write(std::string_view bytes);
  void keep();

 private:
  [[noreturn]] void refuse_to_write() const;

  std::string path_;
  DraftFile draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, &std::fclose};
};

}  // namespace lowtide::replay::format
