// The folder of one run's files. It holds `run`, for `{run_dir}`, and `tmp`.
#pragma once

#include <string>

namespace lowtide::beam {

/// A new one under TMPDIR. Throws InputError.
std::string make_temporary_folder();

/// Also the folders in it that a program has made read-only.
void remove_folder(const std::string& folder);

/// Gives it an empty `run` and `tmp`.
void renew_run_folder(const std::string& folder);

/// If the run has left files, moves them to a folder that stays, and says where on `output_fd`.
void keep_run_folder(const std::string& folder, int output_fd);

}  // namespace lowtide::beam
