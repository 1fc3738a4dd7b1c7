// Matches paths and recorded inputs to frontends, and says what is wrong when none fits.
#include "lowtide/tools/cli/frontends.h"

#include <fmt/core.h>

#include <filesystem>

#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/cli/step_limit.h"

namespace lowtide::tools {
namespace {

[[noreturn]] void ask_for_python(const std::string& path) {
  throw NeedsPython(
      fmt::format("{}: a Beam program needs Lowtide's Python package. In Lowtide's source folder, "
                  "run: pip install '.[beam]'",
                  path));
}

}  // namespace

scenarios::Frontend& Frontends::for_path(const std::string& path) const {
  const bool needs_host = !module_of(path).empty() || is_beam_yaml(path);
  for (scenarios::Frontend* frontend : all_) {
    if ((!needs_host || frontend->hosts_programs()) && frontend->accepts(path)) return *frontend;
  }
  const bool is_test = path.find(".py::") != std::string::npos;
  if (needs_host || is_test) ask_for_python(path);
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw InputError(fmt::format("{}: {}", path, error.message()));
  if (is_directory(status)) throw InputError(fmt::format("{}: it is a directory", path));
  if (path.ends_with(".py")) ask_for_python(path);
  throw InputError(fmt::format(
      "{}: expected a scenario (.yaml) or a Beam program (.py, .jar or a Java class)", path));
}

scenarios::Frontend& Frontends::for_input(const replay::Input& input) const {
  for (scenarios::Frontend* frontend : all_) {
    if (frontend->kind() == input.kind) return *frontend;
  }
  if (input.hosted) ask_for_python(input.path);
  throw InputError(fmt::format("{}: only the program that recorded it can run input of kind '{}'",
                               input.path, input.kind));
}

replay::Runner Frontends::runner(const replay::Input& input) const {
  scenarios::Frontend& frontend = for_input(input);
  frontend.prepare(input);
  return [&frontend](const replay::RunSpec& spec, replay::TraceSink* sink) {
    return run_with_step_limit(frontend, spec, sink);
  };
}

}  // namespace lowtide::tools
