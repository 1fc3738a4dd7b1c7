#include "lowtide/replay/files/draft_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

namespace lowtide::replay {

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

DraftFile::DraftFile(const std::string& target, bool new_in_place) : path_(target) {
  std::error_code error;
  const bool exists = std::filesystem::exists(target, error);
  pending_ = !exists || std::filesystem::is_regular_file(target, error);
  if (!pending_) return;
  target_ = std::filesystem::weakly_canonical(target, error);
  if (error) target_ = target;
  path_ = new_in_place && !exists ? target_ : fmt::format("{}.{}.tmp", target_, getpid());
}

DraftFile::~DraftFile() {
  if (pending_) unlink(path_.c_str());
}

bool DraftFile::publish() {
  if (pending_ && std::rename(path_.c_str(), target_.c_str()) != 0) return false;
  pending_ = false;
  return true;
}

}  // namespace lowtide::replay
