// Counts Ctrl-C and SIGTERM instead of dying of them, for as long as it lives. The third still
// kills, in case the process is stuck where nothing reads the count.
#pragma once

#include <csignal>

namespace lowtide::tools {

class Interrupts {
 public:
  Interrupts() {
    count_ = 0;
    struct sigaction counting {};
    counting.sa_handler = [](int signal) {
      count_ = count_ + 1;
      if (count_ == 2) std::signal(signal, SIG_DFL);
    };
    sigaction(SIGINT, &counting, &former_interrupt_);
    sigaction(SIGTERM, &counting, &former_terminate_);
  }
  ~Interrupts() {
    sigaction(SIGINT, &former_interrupt_, nullptr);
    sigaction(SIGTERM, &former_terminate_, nullptr);
  }
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;

  int count() const { return count_; }

 private:
  static inline volatile std::sig_atomic_t count_ = 0;
  struct sigaction former_interrupt_ {};
  struct sigaction former_terminate_ {};
};

}  // namespace lowtide::tools
