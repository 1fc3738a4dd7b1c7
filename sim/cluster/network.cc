#include "lowtide/sim/cluster/network.h"

namespace lowtide::sim {

void Network::send(NodeId from, NodeId to, MessagePtr message) {
  Envelope envelope{from, std::move(message)};
  const bool plain = !injector_.armed() && progress_.elapsed_us >= clear_from_us_;
  if (plain || from == to) return deliver_(to, std::move(envelope));
  if (is_cut(from, to) || injector_.chance(Kind::kDrop, from, to)) return;

  Micros due_us = until_us(held_until_us_, from, to);
  if (const auto delay = injector_.chance(Kind::kDelay, from, to)) {
    due_us = std::max(due_us, injector_.lasts(delay->amount));
    held_until_us_[{from, to}] = due_us;
    clear_from_us_ = std::max(clear_from_us_, due_us);
  }
  if (const auto reorder = injector_.chance(Kind::kReorder, from, to)) {
    due_us = std::max(due_us, injector_.lasts(reorder->amount));
  }
  deliver_at(due_us, to, envelope);
  if (const auto duplicate = injector_.chance(Kind::kDuplicate, from, to)) {
    const Micros span_us =
        after(due_us - progress_.elapsed_us, std::max<Micros>(duplicate->amount, 0));
    deliver_at(injector_.lasts(span_us), to, envelope);
  }
}

void Network::cut(NodeId from, NodeId to, Micros until_us) {
  Micros& cut_until_us = cut_until_us_[{from, to}];
  cut_until_us = std::max(cut_until_us, until_us);
  clear_from_us_ = std::max(clear_from_us_, until_us);
}

void Network::clear() {
  cut_until_us_.clear();
  held_until_us_.clear();
  clear_from_us_ = 0;
}

// The present, if the link has no later time.
Micros Network::until_us(const LinkTimes& times, NodeId from, NodeId to) const {
  if (progress_.elapsed_us >= clear_from_us_) return progress_.elapsed_us;
  const auto found = times.find({from, to});
  return std::max(found == times.end() ? 0 : found->second, progress_.elapsed_us);
}

bool Network::is_cut(NodeId from, NodeId to) const {
  return std::max({until_us(cut_until_us_, from, to), until_us(cut_until_us_, from, kAny),
                   until_us(cut_until_us_, kAny, to)}) > progress_.elapsed_us;
}

void Network::deliver_at(Micros due_us, NodeId to, const Envelope& envelope) {
  if (due_us <= progress_.elapsed_us) return deliver_(to, envelope);
  timers_.set(due_us, [this, to, envelope] {
    if (!is_cut(envelope.from, to)) deliver_(to, envelope);
  });
}

}  // namespace lowtide::sim
