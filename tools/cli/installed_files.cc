#include "lowtide/tools/cli/installed_files.h"

#include <dlfcn.h>

#include "lowtide/engine/events/errors.h"

namespace lowtide::tools {

std::optional<std::filesystem::path> installed_file(const std::string& name) {
  Dl_info module{};
  const bool in_module = dladdr(reinterpret_cast<void*>(&installed_file), &module) != 0 &&
                         std::string_view(module.dli_fname).ends_with(".so");
  const std::filesystem::path binary =
      std::filesystem::canonical(in_module ? module.dli_fname : "/proc/self/exe");
  for (const char* place : {".", "../share/lowtide"}) {
    const std::filesystem::path file = binary.parent_path() / place / name;
    if (exists(file)) return canonical(file);
  }
  return std::nullopt;
}

std::string lowtide_jar() {
  if (const auto jar = installed_file("lowtide.jar")) return *jar;
  throw InputError(
      "this Lowtide was built without its jar, so it cannot run Java programs. Install Maven and a "
      "JDK, and build it again");
}

}  // namespace lowtide::tools
