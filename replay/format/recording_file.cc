#include "lowtide/replay/format/recording_file.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/files/output_file.h"
#include "lowtide/replay/format/frames.h"

namespace lowtide::replay::format {
namespace {

/// Returns the path, unless a recording there would destroy an input.
std::string unless_an_input(std::string path, const Input& input) {
  std::error_code missing;
  const auto refuse_if_same = [&](const std::string& used) {
    if (same_file(path, std::filesystem::path(input.directory) / used)) {
      throw InputError(path + ": is an input of the run, and cannot also take its recording");
    }
  };
  refuse_if_same(input.path);
  for (const Fingerprint& file : input.files) refuse_if_same(file.path);
  if (input.hosted && std::filesystem::is_regular_file(path, missing) &&
      !std::filesystem::is_empty(path, missing) && !is_recording(path)) {
    throw InputError(path + ": is no recording, and the program may read it; give another name");
  }
  return path;
}

}  // namespace

bool is_recording(const std::string& path) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return false;
  std::string start(kSignature.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kSignature;
}

RecordingFile::RecordingFile(std::string path, const Input& input)
    : path_(unless_an_input(std::move(path), input)), draft_(path_, /*new_in_place=*/true) {
  file_.reset(std::fopen(draft_.path().c_str(), "wbe"));
  if (!file_) refuse_to_write();
  std::setvbuf(file_.get(), nullptr, _IONBF, 0);
}

void RecordingFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) refuse_to_write();
}

void RecordingFile::keep() {
  if (!draft_.publish()) refuse_to_write();
}

void RecordingFile::refuse_to_write() const {
  throw InputError(
      fmt::format("{}: cannot write: {}", path_, std::generic_category().message(errno)));
}

}  // namespace lowtide::replay::format
