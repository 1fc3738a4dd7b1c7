// Writing by rename.
#include "lowtide/replay/files/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/files/draft_file.h"

namespace lowtide::replay {
namespace {

[[noreturn]] void refuse_output(const std::string& path, std::string_view cause) {
  throw InputError(fmt::format("{}: cannot write it: {}", path, cause));
}

/// Returns the error number, or 0.
int write_new_file(const std::string& path, std::string_view content) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0) return errno;
  const int error = write_all(fd, content) ? 0 : errno;
  return close(fd) == 0 ? error : errno;
}

}  // namespace

bool same_file(const std::string& first, const std::string& second) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::equivalent(first, second, error)) return true;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(first, error), error);
  return !resolved.empty() && !is_stream(first) &&
         resolved == fs::weakly_canonical(fs::absolute(second, error), error);
}

void check_output(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code error;
  for (const std::string& input : inputs) {
    if (same_file(path, input)) refuse_output(path, "it is an input, or an input's argument");
  }
  if (std::filesystem::is_directory(path, error)) refuse_output(path, "it is a directory");
  if (is_stream(path)) return;
  const std::filesystem::path folder = std::filesystem::absolute(path, error).parent_path() / ".";
  if (access(folder.c_str(), W_OK | X_OK) != 0) refuse_output(path, std::strerror(errno));
}

void write_output(const std::string& path, std::string_view content,
                  const std::vector<std::string>& inputs) {
  check_output(path, inputs);
  DraftFile draft(path);
  if (const int error = write_new_file(draft.path(), content))
    refuse_output(path, std::strerror(error));
  if (!draft.publish()) refuse_output(path, std::strerror(errno));
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace lowtide::replay
