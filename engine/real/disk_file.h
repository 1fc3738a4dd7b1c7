// A growing file on a real disk.
#pragma once

#include "lowtide/engine/sources/growing_file.h"

namespace lowtide::real {

/// Safe to share between threads. It and its calls throw InputError for a file that cannot be read.
std::shared_ptr<FileIo> open_disk_file(const std::string& path);

}  // namespace lowtide::real
