#include "lowtide/beam/host/run_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/process/run_channel.h"

namespace lowtide::beam {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 2> kParts = {"/run", "/tmp"};

bool holds_files(const std::string& folder) {
  std::error_code error;
  for (fs::recursive_directory_iterator it(folder, error), end; it != end; it.increment(error)) {
    if (it->is_regular_file(error)) return true;
  }
  return false;
}

}  // namespace

std::string make_temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(chosen != nullptr && *chosen != 0 ? chosen : "/tmp");
  std::string path = parent / "lowtide-XXXXXX";
  if (mkdtemp(path.data()) != nullptr) return path;
  throw InputError(fmt::format("{}: {}", parent.string(), std::strerror(errno)));
}

void remove_folder(const std::string& folder) {
  std::error_code error;
  for (fs::recursive_directory_iterator it(folder, error), end; it != end; it.increment(error)) {
    if (it->symlink_status(error).type() != fs::file_type::directory) continue;
    fs::permissions(*it, fs::perms::owner_all, error);
  }
  fs::remove_all(folder, error);
}

void renew_run_folder(const std::string& folder) {
  for (const char* part : kParts) {
    remove_folder(folder + part);
    fs::create_directory(folder + part);
  }
}

void keep_run_folder(const std::string& folder, int output_fd) {
  if (std::ranges::none_of(kParts, [&](const char* part) { return holds_files(folder + part); }))
    return;
  const std::string kept = make_temporary_folder();
  std::error_code gone;
  for (const char* part : kParts) fs::rename(folder + part, kept + part, gone);
  replay::write_fully(
      output_fd,
      fmt::format("lowtide: {{run_dir}} is {0}/run; temporary files are in {0}/tmp\n", kept));
}

}  // namespace lowtide::beam
