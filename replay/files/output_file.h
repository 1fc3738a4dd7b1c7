// Output files: each appears whole or not at all, and never in place of an input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lowtide::replay {

/// Whether the two name one file, or would once it is made.
bool same_file(const std::string& first, const std::string& second);

/// Throws InputError if `path` is one of `inputs` under any name, or cannot be written. Call it
/// before long work, and before opening a file that is written as it goes.
void check_output(const std::string& path, const std::vector<std::string>& inputs);

/// Checks `path` likewise, then writes beside it and renames. Throws InputError.
void write_output(const std::string& path, std::string_view content,
                  const std::vector<std::string>& inputs);

/// Returns false, with errno set, if not all of `bytes` could be written.
bool write_all(int fd, std::string_view bytes);

}  // namespace lowtide::replay
