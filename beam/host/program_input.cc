#include "lowtide/beam/host/program_input.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "lowtide/engine/events/errors.h"

namespace lowtide::beam {
namespace {

replay::Fingerprint source_fingerprint(const replay::Input& input, const std::string& path) {
  const std::filesystem::path whole_path = std::filesystem::path(input.directory) / path;
  const std::ifstream file(whole_path, std::ios::binary);
  if (!file) throw InputError(fmt::format("{}: {}", whole_path.string(), std::strerror(errno)));
  std::ostringstream content;
  content << file.rdbuf();
  const std::string_view text = content.view();
  return {path, text.size(), XXH3_64bits(text.data(), text.size())};
}

}  // namespace

replay::Input program_input(const std::string& path, const std::vector<std::string>& arguments,
                            const std::vector<std::string>& sources) {
  replay::Input input{.kind = kProgramKind,
                      .path = path,
                      .directory = std::filesystem::current_path(),
                      .arguments = arguments,
                      .hosted = true};
  for (const std::string& source : sources) {
    input.files.push_back(source_fingerprint(input, source));
  }
  return input;
}

void check_sources(const replay::Input& input) {
  for (const replay::Fingerprint& recorded : input.files) {
    const replay::Fingerprint now = source_fingerprint(input, recorded.path);
    if (now.size != recorded.size || now.hash != recorded.hash) {
      throw InputError(fmt::format("{}: the file has changed since this run was recorded or begun",
                                   recorded.path));
    }
  }
}

}  // namespace lowtide::beam
