// The `lowtide` program. It runs scenarios itself, and hands Beam programs to Python.
#include "lowtide/tools/cli/command_line.h"
#include "lowtide/tools/cli/python.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return lowtide::tools::run_command_line(
      arguments, {}, [&] { lowtide::tools::exec_python_module("lowtide.__main__", arguments); });
}
