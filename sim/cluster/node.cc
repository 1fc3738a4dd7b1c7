#include "lowtide/sim/cluster/node.h"

#include <utility>

namespace lowtide::sim {
namespace {

Micros saturating_sum(__int128_t a, __int128_t b) {
  return static_cast<Micros>(std::clamp<__int128_t>(a + b, -kForever, kForever));
}

}  // namespace

Node::Node(NodeId id, NodeMain main, const Surroundings& surroundings)
    : id_(id), main_(std::move(main)), around_(surroundings) {
  boot();
}

void Node::boot() {
  down_ = false;
  latest_reading_us_ = around_.start_us;
  start_task(id_, [this] { main_(*this); });
}

void Node::start_task(std::uint32_t task_id, std::function<void()>&& body) {
  if (fenced()) return;
  tasks_.push_back(around_.kernel.start(task_id, id_, std::move(body)));
}

void Node::deliver(Envelope envelope) {
  if (tasks_.empty()) return;
  inbox_.push_back(std::move(envelope));
  const auto waiting = std::ranges::find(receivers_, true, &Task::blocked);
  if (waiting != receivers_.end()) around_.kernel.wake(**waiting);
}

void Node::crash(Micros until_us) {
  for (Task& task : tasks_) around_.kernel.halt(task);
  tasks_.clear();
  receivers_.clear();
  inbox_.clear();
  down_ = true;
  down_until_us_ = std::max(down_until_us_, until_us);
  paused_until_us_ = 0;
  around_.kernel.timers().set(until_us, [this] {
    if (down_ && around_.progress.elapsed_us >= down_until_us_) boot();
  });
}

void Node::pause(Micros until_us) {
  if (down_) return;
  for (Task& task : tasks_) around_.kernel.freeze(task);
  paused_until_us_ = std::max(paused_until_us_, until_us);
  around_.kernel.timers().set(until_us, [this] {
    if (around_.progress.elapsed_us < paused_until_us_) return;
    for (Task& task : tasks_) around_.kernel.thaw(task);
  });
}

Micros Node::skew_clock(Micros offset_us) {
  skew_us_ = offset_us;
  for (Task* task : receivers_) around_.kernel.wake(*task);  // Their deadlines have moved.
  return saturating_sum(latest_reading_us_, -__int128_t{raw_clock_us()});
}

Micros Node::raw_clock_us() const {
  return saturating_sum(after(around_.start_us, around_.progress.elapsed_us), skew_us_);
}

Micros Node::elapsed_at(Micros reading_us) const {
  if (reading_us == kForever) return kForever;
  return saturating_sum(around_.progress.elapsed_us, __int128_t{reading_us} - raw_clock_us());
}

// A clock that is set back stands still until it has caught up.
Micros Node::now_us() {
  latest_reading_us_ = std::max(latest_reading_us_, raw_clock_us());
  return latest_reading_us_;
}

void Node::sleep(Micros span_us) {
  if (span_us <= 0) return around_.kernel.yield();
  around_.kernel.block_until(after(around_.progress.elapsed_us, span_us));
}

void Node::send(NodeId to, MessagePtr message) {
  if (!fenced()) around_.network.send(id_, to, std::move(message));
}

std::optional<Envelope> Node::receive(Micros deadline_us) {
  std::optional<Envelope> mail = await(deadline_us);
  if (fenced()) throw NodeHalted{};
  return mail;
}

std::optional<Envelope> Node::await(Micros deadline_us) {
  if (fenced()) return {};
  while (inbox_.empty()) {
    if (deadline_us != kForever && now_us() >= deadline_us) return {};
    Task* task = around_.kernel.current();
    receivers_.push_back(task);
    if (!around_.kernel.block_unless_halted(elapsed_at(deadline_us))) return {};
    std::erase(receivers_, task);
  }
  Envelope envelope = std::move(inbox_.front());
  inbox_.pop_front();
  return envelope;
}

CommitStatus Node::commit(const Transaction& transaction) {
  if (fenced()) throw NodeHalted{};
  return around_.storage.commit(id_, transaction);
}

std::optional<Row> Node::read(TableId table, const Bytes& key) {
  return around_.storage.read(id_, table, key);
}

std::optional<std::vector<Row>> Node::scan(TableId table) {
  return around_.storage.scan(id_, table);
}

std::uint32_t Node::choose(const ChoiceSite& site, std::uint32_t entity, std::uint32_t options) {
  return fenced() ? 0 : around_.chooser.choose(site, entity, options);
}

}  // namespace lowtide::sim
