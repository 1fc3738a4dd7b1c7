// Runs the `lowtide` command as a user would: in a process and a folder of its own.
#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "lowtide/tools/cli/command_line.h"

namespace lowtide::tools {

struct Printed {
  int code = -1;
  std::string out;
  std::string err;
};

/// Relative paths in commands, `write` and `read` are in a folder that lasts as long as the test.
class CommandTest : public ::testing::Test {
 protected:
  CommandTest() {
    std::string pattern = std::filesystem::temp_directory_path() / "lowtide-XXXXXX";
    folder_ = mkdtemp(pattern.data());
  }
  ~CommandTest() override { std::filesystem::remove_all(folder_); }

  Printed lowtide(const std::vector<std::string>& words) const { return wait_for(start(words)); }

  pid_t start(const std::vector<std::string>& words) const {
    std::fflush(nullptr);
    const pid_t pid = fork();
    if (pid != 0) return pid;
    std::filesystem::current_path(folder_ / working_folder_);
    for (const char* name : {"GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE"})
      unsetenv(name);
    for (const auto& [name, value] : environment_) setenv(name.c_str(), value.c_str(), 1);
    dup2(creat((folder_ / ".stdout").c_str(), 0600), STDOUT_FILENO);
    dup2(creat((folder_ / ".stderr").c_str(), 0600), STDERR_FILENO);
    _exit(run_command_line(words, frontends_));
  }

  Printed wait_for(pid_t pid) const {
    int status = 0;
    waitpid(pid, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".stdout"), read(".stderr")};
  }

  void write(const std::string& name, std::string_view content) const {
    std::ofstream(folder_ / name, std::ios::binary) << content;
  }

  std::string read(const std::string& name) const {
    std::ostringstream content;
    content << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
    return content.str();
  }

  bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  /// Tests start in the project's root.
  static std::string catalogue(const std::string& name) {
    return std::filesystem::absolute("scenarios/catalogue/" + name + ".yaml");
  }

  std::filesystem::path folder_;
  std::vector<scenarios::Frontend*> frontends_;
  std::string working_folder_;  ///< Of commands, within `folder_`.
  std::map<std::string, std::string> environment_;
};

}  // namespace lowtide::tools
