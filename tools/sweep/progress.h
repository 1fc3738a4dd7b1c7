// One line on stderr that shows how far a command is. It shows only on a terminal.
#pragma once

#include <chrono>
#include <string>

namespace lowtide::tools {

class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Progress(std::string title, Clock::time_point start = Clock::now());
  /// Wipes the line.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Each may be called as often as the caller likes.
  void show(double share_done, std::uint64_t runs, std::uint64_t failures);
  void show_waiting(const std::string& detail = "");

 private:
  bool due();
  static void draw(const std::string& line);

  std::string title_;
  bool visible_;
  Clock::time_point start_;
  Clock::time_point drawn_;
};

}  // namespace lowtide::tools
