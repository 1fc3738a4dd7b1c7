#include "lowtide/tools/sweep/report_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

#include "lowtide/engine/events/errors.h"

namespace lowtide::tools {
namespace {

std::string page_beside(const std::string& report_path) {
  return std::filesystem::path(report_path).replace_extension(".html");
}

}  // namespace

ReportFile::ReportFile(const std::string& folder, const Report& report, const Console& console)
    : folder_(folder),
      console_(console),
      lock_fd_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      path_(std::filesystem::path(folder) / "report.json") {
  if (flock(lock_fd_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  path_ = own_name_of(report);
  console_.warn(fmt::format("lowtide: another sweep is using {}, so this one's report is {}",
                            folder_, path_));
}

// Processes forked meanwhile share the lock, so closing alone would not release it.
ReportFile::~ReportFile() {
  flock(lock_fd_, LOCK_UN);
  close(lock_fd_);
}

std::string ReportFile::page_path() const { return page_beside(path_); }

std::string ReportFile::own_name_of(const Report& report) const {
  std::string sweep;
  for (const Tally& tally : report.tallies) {
    for (const Seeds& seeds : tally.seeds)
      sweep += fmt::format("{} {} {} ", tally.identity, seeds.first, seeds.stride);
  }
  return std::filesystem::path(folder_) /
         fmt::format("report-{:08x}.json", keyed_draw(0, sweep) >> 32U);
}

void ReportFile::set_aside_another(const Report& report) const {
  std::string kept;
  try {
    kept = own_name_of(read_report(path_));
  } catch (const InputError&) {
    return;  // There is no report to lose.
  }
  if (kept == own_name_of(report)) return;
  std::error_code error;
  std::filesystem::rename(path_, kept, error);
  if (error) throw InputError(fmt::format("{}: cannot rename it: {}", path_, error.message()));
  std::filesystem::rename(page_path(), page_beside(kept), error);  // It may have none.
  std::filesystem::rename(times_beside(path_), times_beside(kept), error);
  console_.warn(
      fmt::format("lowtide: {} held another sweep's report, which is now {}", path_, kept));
}

}  // namespace lowtide::tools
