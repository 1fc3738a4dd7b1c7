#include "lowtide/beam/java/native/installation.h"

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

}  // namespace lowtide::beam::java
