// Real runs, as a user makes them: in a process of their own, while the test plays the world.
#pragma once

#include <csignal>
#include <thread>
#include <utility>

#include "tools/invoke.h"

namespace lowtide::tools {

using Lines = std::vector<std::string>;

class RealTest : public CommandTest {
 protected:
  ~RealTest() override {
    if (running_ != 0) stop(SIGKILL);
  }

  static void nap_ms(std::int64_t span_ms) {
    std::this_thread::sleep_for(std::chrono::milliseconds(span_ms));
  }

  [[nodiscard]] static bool eventually(const std::function<bool()>& holds) {
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    while (!holds()) {
      if (std::chrono::steady_clock::now() > give_up) return false;
      nap_ms(5);
    }
    return true;
  }

  static Lines real_words(const Lines& more = {}) {
    Lines words = {"run", "job.yaml", "--real", "--state", "state", "--max-time", "4m"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  /// Starts job.yaml, and returns once it is recording to run.ltr, and so is ready for signals.
  void launch() {
    std::filesystem::remove(folder_ / "run.ltr");
    running_ = start(real_words({"--record", "run.ltr"}));
    ASSERT_TRUE(eventually([&] { return !read("run.ltr").empty(); })) << read(".stderr");
  }
  Printed finish() { return wait_for(std::exchange(running_, 0)); }
  Printed stop(int signal) {
    kill(running_, signal);
    return finish();
  }

  /// Forgets the job, so that the next run is a new one.
  void reset() const {
    for (const char* name : {"state", "out.txt", "counts.txt"})
      std::filesystem::remove_all(folder_ / name);
  }

  /// What a sink wrote, sorted, with the tab dropped from lines that have no key.
  Lines output(const std::string& name = "out.txt") const {
    Lines lines;
    std::istringstream text(read(name));
    for (std::string line; std::getline(text, line);)
      lines.push_back(line.substr(line.starts_with('\t') ? 1 : 0));
    std::ranges::sort(lines);
    return lines;
  }
  void await_output(std::size_t count) const {
    ASSERT_TRUE(eventually([&] { return output().size() >= count; }))
        << read("out.txt") << read(".stderr");
  }

  void expect_exact_replay(int code) const {
    const Printed replayed = lowtide({"replay", "run.ltr"});
    EXPECT_EQ(replayed.code, code) << replayed.out << replayed.err;
    EXPECT_THAT(replayed.out, testing::HasSubstr("entries match"));
  }

  pid_t running_ = 0;
};

}  // namespace lowtide::tools
