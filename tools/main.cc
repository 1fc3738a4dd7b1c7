// The `lowtide` program. It runs scenarios and Java programs, and hands Python programs to Python.
#include "lowtide/beam/java/native/command.h"
#include "lowtide/tools/cli/python.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return lowtide::beam::java::run_command_line(
      arguments, {}, [&] { lowtide::tools::exec_python_module("lowtide.__main__", arguments); });
}
