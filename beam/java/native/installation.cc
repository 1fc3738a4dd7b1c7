#include "lowtide/beam/java/native/installation.h"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

#include "lowtide/engine/events/errors.h"

namespace lowtide::beam::java {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::string java_program() {
  if (const std::string home = variable("JAVA_HOME"); !home.empty()) {
    if (access((home + "/bin/java").c_str(), X_OK) == 0)
      return std::filesystem::absolute(home + "/bin/java");
    throw InputError("JAVA_HOME is " + home + ", which has no bin/java");
  }
  std::istringstream folders(variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path java = std::filesystem::path(folder) / "java";
    if (access(java.c_str(), X_OK) == 0) return absolute(java);
  }
  throw InputError(
      "a Java program needs Java 17 or later, and there is no `java` on PATH. Install one, such as "
      "the package default-jre-headless, or set JAVA_HOME");
}

std::string lowtide_jar() {
  Dl_info module{};
  const bool in_module = dladdr(reinterpret_cast<void*>(&lowtide_jar), &module) != 0 &&
                         std::string_view(module.dli_fname).ends_with(".so");
  const std::filesystem::path binary =
      std::filesystem::canonical(in_module ? module.dli_fname : "/proc/self/exe");
  for (const char* place : {"lowtide.jar", "../share/lowtide/lowtide.jar"}) {
    const std::filesystem::path jar = binary.parent_path() / place;
    if (is_regular_file(jar)) return canonical(jar);
  }
  throw InputError(
      "this Lowtide was built without its jar, so it cannot run Java programs. Install Maven and a "
      "JDK, and build it again");
}

}  // namespace lowtide::beam::java
