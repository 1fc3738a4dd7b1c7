// The `lowtide` program. It runs scenarios itself, and hands Beam programs to Python.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lowtide/tools/cli/command_line.h"

namespace {

std::vector<char*> as_argv(std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  return argv;
}

/// Asks for `__main__`, because any folder named lowtide would pass for the package.
bool has_lowtide(const std::string& python) {
  std::vector<std::string> words = {
      python, "-c",
      "import sys\nfrom importlib.util import find_spec\n"
      "sys.exit(not (find_spec('lowtide') and find_spec('lowtide.__main__')))"};
  pid_t child = 0;
  if (posix_spawnp(&child, python.c_str(), nullptr, nullptr, as_argv(words).data(), environ) != 0) {
    return false;
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

void exec_python(const std::vector<std::string>& arguments) {
  for (const char* python : {"python", "python3"}) {
    if (!has_lowtide(python)) continue;
    std::vector<std::string> words = {python, "-m", "lowtide"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    execvp(python, as_argv(words).data());
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return lowtide::tools::run_command_line(arguments, {}, [&] { exec_python(arguments); });
}
