// Inputs and paths, as seen from another folder. All folders are absolute.
#pragma once

#include <filesystem>
#include <string>

namespace lowtide::tools {

/// An absolute path stays as it is.
std::string rebased_path(const std::string& path, const std::filesystem::path& from,
                         const std::filesystem::path& to);
/// Each entry, or the file of "@FILE".
std::string rebased_classpath(const std::string& classpath, const std::filesystem::path& from,
                              const std::filesystem::path& to);

/// "job.py" of "job.py::test". Empty for a module or a class.
std::string file_of_input(const std::string& input);
std::string rebased_input(const std::string& input, const std::filesystem::path& from,
                          const std::filesystem::path& to);
/// The one name that the input has in the project at `root`, however it was spelled at `from`.
std::string input_name(const std::string& input, const std::filesystem::path& from,
                       const std::filesystem::path& root);

bool is_test_input(const std::string& input);
/// Whether `name` is `whole`, or a test in that file or class, or a case of that test.
bool is_part_of_input(const std::string& name, const std::string& whole);

}  // namespace lowtide::tools
