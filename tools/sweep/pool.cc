// Deals out indices, and puts the replies back in order.
#include "lowtide/tools/sweep/pool.h"

#include <poll.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <set>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

#include "lowtide/tools/sweep/child.h"

namespace lowtide::tools {
namespace {

/// How far the work may run ahead of the slowest piece. It bounds the memory for waiting replies.
constexpr std::uint64_t kMostAhead = 4096;
/// A process whose pieces are quick is dealt this much work at once, so that it never waits for the
/// next. The dealer then takes naps, and leaves the cores to the work.
constexpr std::chrono::milliseconds kHandLasts(40);
constexpr std::chrono::milliseconds kNap(5);
constexpr std::size_t kLargeHand = 16;
constexpr std::size_t kLargestHand = 256;
constexpr int kPollMs = 100;

void serve_batch(const Batch& batch, Channel& channel) {
  redirect_output("/dev/null");
  while (channel.fill()) {
    while (const std::optional<Bytes> dealt = channel.take()) {
      std::istringstream indices(*dealt);
      for (std::uint64_t index = 0; indices >> index;) channel.send(batch.work(index));
    }
  }
}

class Pool {
 public:
  Pool(const Batch& batch, std::uint32_t processes)
      : batch_(batch), hands_(std::min<std::uint64_t>(processes, batch.count)) {}

  void run() {
    while (taken_ < batch_.count && batch_.go_on()) {
      for (Hand& hand : hands_) deal(hand);
      wait_for_replies();
      while (auto reply = replies_.extract(taken_)) {
        if (!batch_.take(taken_++, reply.mapped())) return;
      }
    }
  }

 private:
  struct Hand {
    std::unique_ptr<Child> child;
    std::deque<std::uint64_t> indices;
    std::size_t size = 1;
    std::chrono::steady_clock::time_point last_reply;
  };

  std::optional<std::uint64_t> next_index() {
    if (!returned_.empty()) return returned_.extract(returned_.begin()).value();
    if (dealt_ == batch_.count || dealt_ - taken_ >= kMostAhead) return {};
    return dealt_++;
  }

  void deal(Hand& hand) {
    if (hand.indices.size() > hand.size / 2) return;
    std::string dealt;
    while (hand.indices.size() < hand.size) {
      const std::optional<std::uint64_t> index = next_index();
      if (!index) break;
      hand.indices.push_back(*index);
      dealt += std::to_string(*index) + ' ';
    }
    if (dealt.empty()) return;
    if (!hand.child) {
      hand.child = std::make_unique<Child>([this](Channel& end) { serve_batch(batch_, end); });
    }
    hand.child->channel().send(dealt);
  }

  void wait_for_replies() {
    const auto large = [](const Hand& hand) { return hand.indices.size() >= kLargeHand; };
    if (std::ranges::all_of(hands_, large)) std::this_thread::sleep_for(kNap);
    std::vector<pollfd> fds;
    for (Hand& hand : hands_)
      fds.push_back({hand.child ? hand.child->channel().fd() : -1, POLLIN, 0});
    poll(fds.data(), fds.size(), kPollMs);
    for (std::size_t i = 0; i < hands_.size(); ++i) {
      Hand& hand = hands_[i];
      if (fds[i].revents != 0) {
        if (!collect(hand)) bury(hand);
      } else if (hand.child && hand.child->has_exited() && poll(&fds[i], 1, 0) == 0) {
        bury(hand);
      }
    }
  }

  bool collect(Hand& hand) {
    const bool open = hand.child->channel().fill();
    std::int64_t count = 0;
    for (; std::optional<Bytes> bytes = hand.child->channel().take(); ++count) {
      replies_[hand.indices.front()] = {.bytes = std::move(*bytes)};
      hand.indices.pop_front();
    }
    if (count == 0) return open;
    const auto now = std::chrono::steady_clock::now();
    const auto spent = now - std::exchange(hand.last_reply, now) + std::chrono::microseconds(1);
    const auto fits = static_cast<std::size_t>(count * kHandLasts / spent);
    const std::size_t share = kMostAhead / (2 * hands_.size());
    hand.size = std::max<std::size_t>(1, std::min({fits, share, 2 * hand.size, kLargestHand}));
    return open;
  }

  void bury(Hand& hand) {
    std::string cause = hand.child->reap();
    if (!hand.indices.empty()) {
      replies_[hand.indices.front()] = {.crash = std::move(cause)};
      returned_.insert(hand.indices.begin() + 1, hand.indices.end());
    }
    hand = Hand();
  }

  const Batch& batch_;
  std::vector<Hand> hands_;
  std::map<std::uint64_t, Reply> replies_;
  std::set<std::uint64_t> returned_;  ///< Dealt to a process that died before it got to them.
  std::uint64_t dealt_ = 0;
  std::uint64_t taken_ = 0;
};

}  // namespace

void run_in_processes(const Batch& batch, std::uint32_t processes) { Pool(batch, processes).run(); }

std::uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace lowtide::tools
