// The file in which a sweep keeps its report. It never replaces that of another sweep.
#pragma once

#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {

class ReportFile {
 public:
  /// Takes FOLDER/report.json, or another name while a sweep that still runs has that one.
  ReportFile(const std::string& folder, const Report& report, const Console& console);
  ~ReportFile();
  ReportFile(const ReportFile&) = delete;
  ReportFile& operator=(const ReportFile&) = delete;

  const std::string& path() const { return path_; }
  /// Where its HTML form goes.
  std::string page_path() const;
  /// Renames what an earlier sweep of other inputs, options or seeds has left there, and says so.
  void set_aside_another(const Report& report) const;

 private:
  std::string own_name_of(const Report& report) const;

  std::string folder_;
  const Console& console_;
  int lock_fd_;
  std::string path_;
};

}  // namespace lowtide::tools
