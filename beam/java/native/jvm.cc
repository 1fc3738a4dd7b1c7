#include "lowtide/beam/java/native/jvm.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "lowtide/beam/java/native/installation.h"
#include "lowtide/engine/events/errors.h"
#include "lowtide/tools/cli/argv.h"
#include "lowtide/tools/cli/step_limit.h"

namespace lowtide::beam::java {
namespace {

// lowtide.host.Main knows these.
constexpr int kFolderFd = 200;
constexpr int kRequestsFd = 201;
constexpr int kAnswersFd = 202;

constexpr std::size_t kKeptOutput = 2000;
constexpr int kKeptFrames = 20;
constexpr const char* kCrashFile = "/crash.log";

std::vector<std::string> command_of(const JvmOptions& options, double blocked_seconds) {
  const std::string jar = lowtide_jar();
  const std::string agent = std::filesystem::path(jar).replace_filename("lowtide-agent.jar");
  std::vector<std::string> words = {
      java_program(), "-Xbootclasspath/a:" + agent, "-Dlowtide.jar=" + jar,
      // A run is short, and has one thread at a time.
      "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
      // What a program sees must depend neither on the host nor on how warm the JVM is.
      "-XX:ActiveProcessorCount=4", "-Duser.timezone=UTC", "-Duser.language=en",
      "-Duser.country=US", "-Dfile.encoding=UTF-8", "-Dsun.reflect.inflationThreshold=2147483647",
      "-XX:-CreateCoredumpOnCrash", "--add-opens=java.base/java.lang=ALL-UNNAMED",
      "--add-opens=java.base/java.nio=ALL-UNNAMED"};
  if (!options.folder.empty()) {
    words.insert(
        words.end(),
        {"-javaagent:" + agent, "-XX:ErrorFile=" + options.folder + kCrashFile,
         fmt::format("-Djava.io.tmpdir={}/tmp", kRunFolder),
         "-Dorg.xerial.snappy.tempdir=" + options.folder, "--enable-native-access=ALL-UNNAMED"});
  }
  words.push_back(options.debug_port
                      ? fmt::format("-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,"
                                    "address=127.0.0.1:{}",
                                    *options.debug_port)
                      : fmt::format("-Dlowtide.blockedSeconds={}", blocked_seconds));
  words.emplace_back("lowtide.host.Main");
  return words;
}

/// The head of HotSpot's report, and the Java frames of the thread that crashed.
std::string crash_report(const std::string& path) {
  std::ifstream file(path);
  std::string report;
  int frames_left = -1;
  for (std::string line; frames_left != 0 && std::getline(file, line);) {
    if (frames_left > 0) {
      frames_left = line.empty() ? 0 : frames_left - 1;
      report += line.empty() ? "" : "\n  " + line;
    } else if (line.starts_with("Java frames:")) {
      frames_left = kKeptFrames;
    } else if (line.starts_with("#  SIG") || line.starts_with("# There is insufficient")) {
      report += "\n" + line.substr(2, line.find(" at pc") - 2);
    }
  }
  return report;
}

}  // namespace

Jvm::Pipe::Pipe() {
  std::array<int, 2> ends{-1, -1};
  std::ignore = pipe2(ends.data(), O_CLOEXEC);
  reader.emplace(ends[0]);
  writer.emplace(ends[1]);
}

Jvm::Jvm(JvmOptions options)
    : options_(std::move(options)),
      blocked_seconds_(tools::blocked_seconds()),
      link_(answers_.reader->get(), requests_.writer->get(), [this] { await(); }) {
  if (!std::filesystem::is_directory(options_.directory)) {
    throw InputError(options_.directory + ": the program's working directory is gone");
  }
  std::vector<std::string> words = command_of(options_, blocked_seconds_);
  const std::vector<char*> argv = tools::as_argv(words);
  std::vector<std::string> variables = {"LC_ALL=C.UTF-8"};
  for (char** each = environ; *each != nullptr; ++each) {
    if (!std::string_view(*each).starts_with("LC_ALL=")) variables.emplace_back(*each);
  }
  const std::vector<char*> environment = tools::as_argv(variables);
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "starting a JVM");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output_.writer->get(), STDOUT_FILENO);
    dup2(output_.writer->get(), STDERR_FILENO);
    dup2(requests_.reader->get(), kRequestsFd);
    dup2(answers_.writer->get(), kAnswersFd);
    dup2(open(options_.folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), kFolderFd);
    if (chdir(options_.directory.c_str()) == 0) execve(argv[0], argv.data(), environment.data());
    _exit(127);
  }
  requests_.reader.reset();
  answers_.writer.reset();
  output_.writer.reset();
  fcntl(output_.reader->get(), F_SETFL, O_NONBLOCK);
}

Jvm::~Jvm() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

// The JVM has a watchdog of its own, which gives the stack. This one is for when that cannot run.
void Jvm::await() {
  using Clock = std::chrono::steady_clock;
  constexpr int kTickMs = 1000;
  const std::chrono::duration<double> limit(40 * blocked_seconds_ + 60);
  for (const Clock::time_point start = Clock::now();;) {
    std::array<pollfd, 2> pipes = {
        {{answers_.reader->get(), POLLIN, 0}, {output_.reader->get(), POLLIN, 0}}};
    poll(pipes.data(), pipes.size(), kTickMs);
    if (pipes[1].revents != 0) copy_output();
    if (pipes[0].revents != 0) return;
    if (options_.debug_port || Clock::now() - start < limit) continue;
    throw JvmLost{replay::Verdict::kInconclusive,
                  {.cause = "slow-call",
                   .detail = fmt::format("The JVM has not answered for {:.0f} s, and neither has "
                                         "its watchdog.",
                                         limit.count())}};
  }
}

void Jvm::copy_output() {
  Bytes text(1 << 16, '\0');
  const ssize_t size = read(output_.reader->get(), text.data(), text.size());
  if (size <= 0) return;
  text.resize(static_cast<std::size_t>(size));
  std::ignore = write(output_to_, text.data(), text.size());
  last_output_ += text;
  last_output_.erase(0, last_output_.size() - std::min(last_output_.size(), kKeptOutput));
}

std::string Jvm::describe_death() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(std::exchange(pid_, 0), &status, 0));
  copy_output();
  if (last_output_.find("UnsupportedClassVersionError: lowtide/") != std::string::npos ||
      last_output_.find("Unrecognized option: --") != std::string::npos) {
    throw InputError(java_program() + " is too old: Lowtide needs Java 17 or later");
  }
  const std::string report = crash_report(options_.folder + kCrashFile);
  if (!report.empty()) return "The JVM crashed." + report;
  if (WIFSIGNALED(status)) {
    return fmt::format("The JVM was ended by a signal: {}.", strsignal(WTERMSIG(status)));
  }
  return fmt::format("The JVM exited with status {}.{}{}", WEXITSTATUS(status),
                     last_output_.empty() ? "" : " It last printed:\n", last_output_);
}

}  // namespace lowtide::beam::java
