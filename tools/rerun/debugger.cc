#include "lowtide/tools/rerun/debugger.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/argv.h"

namespace lowtide::tools {
namespace {

bool has_tracer() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "TracerPid:") return status >> word && word != "0";
  }
  return false;
}

std::vector<std::string> own_command() {
  std::vector<std::string> words;
  std::ifstream command("/proc/self/cmdline");
  for (std::string word; std::getline(command, word, '\0');) words.push_back(word);
  if (words.empty()) throw InputError("--gdb needs /proc");
  // A Python must be started by the name that it was given, or it loses its virtual environment.
  if (words[0].find('/') == std::string::npos) {
    words[0] = std::filesystem::read_symlink("/proc/self/exe");
  }
  return words;
}

}  // namespace

void ensure_debugger() {
  if (has_tracer()) return;
  std::vector<std::string> words = own_command();
  words.insert(words.begin(), {"gdb", "-quiet", "-ex", "run", "--args"});
  execvp(words[0].c_str(), as_argv(words).data());
  throw InputError("--gdb: there is no gdb on PATH");
}

void Breakpoint::event(const replay::Stamp& stamp, const Event& event) {
  if (const auto* job = std::get_if<event::JobPlanned>(&event)) stages_ = job->stages;
  if (!step_ || stamp.step < *step_) return;
  step_.reset();
  fmt::print(stderr, "lowtide: {}: {}\n", replay::describe(stamp),
             replay::describe(event, stages_));
  std::raise(SIGTRAP);
}

}  // namespace lowtide::tools
