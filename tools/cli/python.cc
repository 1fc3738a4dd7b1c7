// Finds a Python that has Lowtide installed.
#include "lowtide/tools/cli/python.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "lowtide/tools/cli/argv.h"

namespace lowtide::tools {
namespace {

bool has_module(const std::string& python, const std::string& module) {
  std::vector<std::string> words = {
      python, "-c",
      "import sys\nfrom importlib.util import find_spec\n"
      "sys.exit(not (find_spec('lowtide') and find_spec(sys.argv[1])))",
      module};
  pid_t child = 0;
  if (posix_spawnp(&child, python.c_str(), nullptr, nullptr, as_argv(words).data(), environ) != 0) {
    return false;
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

void exec_python_module(const std::string& module, const std::vector<std::string>& arguments) {
  std::vector<std::string> pythons = {"python", "python3"};
  if (const char* chosen = std::getenv("LOWTIDE_PYTHON")) pythons = {chosen};
  for (const std::string& python : pythons) {
    if (!has_module(python, module)) continue;
    std::vector<std::string> words = {python, "-m", module};
    words.insert(words.end(), arguments.begin(), arguments.end());
    execvp(python.c_str(), as_argv(words).data());
  }
}

}  // namespace lowtide::tools
