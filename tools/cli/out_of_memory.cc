#include "lowtide/tools/cli/out_of_memory.h"

#include <unistd.h>

#include "lowtide/tools/cli/exit_code.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

/// Made beforehand, while there is memory for it.
struct LastWords {
  pid_t command = 0;  ///< A process forked from it leaves stdout alone.
  int stdout_fd = -1;
  std::string json;
};

LastWords& last_words() {
  static LastWords words;
  return words;
}

[[noreturn]] void exit_for_want_of_memory() {
  const LastWords& words = last_words();
  write_all(STDERR_FILENO, "lowtide: it ran out of memory\n");
  if (getpid() == words.command) write_all(words.stdout_fd, words.json);
  _exit(static_cast<int>(ExitCode::kBug));
}

}  // namespace

OutOfMemoryExit::OutOfMemoryExit(const Console& console) : former_(std::get_new_handler()) {
  const std::string json = verdictless_json().set("error", "it ran out of memory").dump() + "\n";
  last_words() = {getpid(), console.stdout_fd(), console.json() ? json : ""};
  std::set_new_handler(exit_for_want_of_memory);
}

}  // namespace lowtide::tools
