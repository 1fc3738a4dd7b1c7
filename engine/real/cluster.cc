#include "lowtide/engine/real/cluster.h"

#include <csignal>
#include <deque>
#include <thread>
#include <utility>

namespace lowtide::real {
namespace {

/// How stale the clock may get within a turn.
constexpr Micros kLongestTurn = kMillisecond;

}  // namespace

// False if the cluster has stopped. A failure stops it before the lock is let go, since the store
// may then be in the middle of a transaction.
template <class Action>
bool Cluster::call(NodeId node, const Action& action) {
  std::unique_lock lock(mutex_);
  if (stopped_) return false;
  try {
    const Micros now_us = elapsed_us();
    if (!in_turn_ || turn_.node != node || now_us - turn_.elapsed_us >= kLongestTurn) {
      end_turn();
      turn_ = {.step = turn_.step + 1, .elapsed_us = now_us, .node = node};
      in_turn_ = true;
    }
    ++turn_.calls;
    action(lock);
    return true;
  } catch (...) {
    stop(std::current_exception());
    return false;
  }
}

class Cluster::Node final : public Runtime, public EventSink {
 public:
  using Lock = std::unique_lock<std::mutex>;

  Node(Cluster& cluster, NodeId id) : cluster_(cluster), id_(id), now_us_(cluster.start_us_) {}

  void deliver(Envelope envelope) {
    inbox_.push_back(std::move(envelope));
    wake();
  }
  void wake() { woken_.notify_one(); }

  void start(const Main& main) {
    thread_ = std::thread([this, main] {
      std::exception_ptr failure;
      try {
        main(*this, *this);
      } catch (const NodeHalted&) {
        return;
      } catch (...) {
        failure = std::current_exception();
      }
      const std::scoped_lock lock(cluster_.mutex_);
      if (failure || id_ == kCoordinator) cluster_.stop(failure);
    });
  }
  void join() {
    if (thread_.joinable()) thread_.join();
  }

  NodeId self() const override { return id_; }

  Micros now_us() override {
    cluster_.call(id_, [&](Lock& /*lock*/) { now_us_ = clock_us(); });
    return now_us_;
  }

  void sleep(Micros span_us) override {
    const Micros due_us = after(now_us(), std::max<Micros>(span_us, 0));
    for (bool due = false; !due;) {
      blocking([&](Lock& lock) {
        due = clock_us() >= due_us;
        if (!due) wait(lock, due_us);
      });
    }
  }

  void send(NodeId to, MessagePtr message) override {
    cluster_.call(id_, [&](Lock& /*lock*/) {
      if (to < cluster_.nodes_.size()) cluster_.nodes_[to]->deliver({id_, std::move(message)});
    });
  }

  std::optional<Envelope> receive(Micros deadline_us) override {
    std::optional<Envelope> envelope;
    for (bool done = false; !done;) {
      blocking([&](Lock& lock) {
        done = !inbox_.empty() || clock_us() >= deadline_us;
        if (!done) {
          wait(lock, deadline_us);
        } else if (!inbox_.empty()) {
          envelope = std::move(inbox_.front());
          inbox_.pop_front();
        }
      });
    }
    return envelope;
  }

  CommitStatus commit(const Transaction& transaction) override {
    bool applied = false;
    blocking([&](Lock& /*lock*/) {
      committing_ = true;
      applied = cluster_.store_.commit(transaction);
    });
    return applied ? CommitStatus::kApplied : CommitStatus::kRefused;
  }

  std::optional<Row> read(TableId table, const Bytes& key) override {
    Row row{table, key, nullptr};
    blocking([&](Lock& /*lock*/) { row.value = cluster_.store_.read(table, key); });
    return row;
  }

  std::optional<std::vector<Row>> scan(TableId table) override {
    std::vector<Row> rows;
    blocking([&](Lock& /*lock*/) { rows = cluster_.store_.scan(table); });
    return rows;
  }

  std::uint32_t choose(const ChoiceSite& /*site*/, std::uint32_t /*entity*/,
                       std::uint32_t /*options*/) override {
    return 0;
  }

  void emit(NodeId /*node*/, const Event& event) override {
    if (committing_) return cluster_.witness_.event(cluster_.turn_, event);
    cluster_.call(id_, [&](Lock& /*lock*/) { cluster_.witness_.event(cluster_.turn_, event); });
  }

 private:
  template <class Action>
  void blocking(const Action& action) {
    const bool running = cluster_.call(id_, action);
    committing_ = false;
    if (!running) throw NodeHalted{};
  }

  Micros clock_us() const { return cluster_.start_us_ + cluster_.turn_.elapsed_us; }

  void wait(Lock& lock, Micros deadline_us) {
    const Micros span_us = std::min(deadline_us - clock_us(), kDay);
    cluster_.end_turn();
    woken_.wait_until(
        lock, cluster_.started_ + std::chrono::microseconds(cluster_.turn_.elapsed_us + span_us));
  }

  Cluster& cluster_;
  const NodeId id_;
  std::thread thread_;
  std::deque<Envelope> inbox_;
  std::condition_variable woken_;
  // For its own thread alone.
  Micros now_us_;
  bool committing_ = false;
};

Cluster::Cluster(Store& store, Witness& witness, Micros start_us)
    : store_(store), witness_(witness), start_us_(start_us) {}

Cluster::~Cluster() { halt(); }

void Cluster::add_nodes(NodeId count) {
  for (NodeId id = 0; id < count; ++id) nodes_.push_back(std::make_unique<Node>(*this, id));
}

void Cluster::start(const Main& main) {
  // Threads inherit the mask, so signals are left to the caller's.
  sigset_t all;
  sigset_t former;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &former);
  for (const auto& node : nodes_) node->start(main);
  pthread_sigmask(SIG_SETMASK, &former, nullptr);
}

bool Cluster::wait(Micros span_us) {
  std::unique_lock lock(mutex_);
  stopping_.wait_for(lock, std::chrono::microseconds(span_us), [this] { return stopped_; });
  if (failure_) std::rethrow_exception(failure_);
  return stopped_;
}

void Cluster::halt() {
  {
    const std::scoped_lock lock(mutex_);
    stop(nullptr);
  }
  for (const auto& node : nodes_) node->join();
}

void Cluster::between_turns(const std::function<void(const Turn&)>& action) {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  try {
    end_turn();
    action(turn_);
  } catch (...) {
    stop(std::current_exception());
    throw;
  }
}

void Cluster::give(const Command& command) {
  store_.commit({.writes = command.writes});
  nodes_.at(kCoordinator)->deliver({kNoNode, command.nudge});
}

Micros Cluster::elapsed_us() const {
  return (std::chrono::steady_clock::now() - started_) / std::chrono::microseconds(1);
}

void Cluster::in_turn(NodeId node, const std::function<void(const Turn&)>& action) {
  if (!call(node, [&](Node::Lock& /*lock*/) { action(turn_); })) throw NodeHalted{};
}

void Cluster::abandon() {
  const std::scoped_lock lock(mutex_);
  stop(std::current_exception());
  throw NodeHalted{};
}

void Cluster::end_turn() {
  if (std::exchange(in_turn_, false)) witness_.turn_ended(turn_);
}

void Cluster::stop(std::exception_ptr failure) {
  if (!failure_) failure_ = std::move(failure);
  stopped_ = true;
  stopping_.notify_all();
  for (const auto& node : nodes_) node->wake();
}

}  // namespace lowtide::real
