// One life of one node's view of the world. By itself it passes everything through.
#pragma once

#include "lowtide/engine/cluster/protocol.h"

namespace lowtide::scenarios::defects {

struct NodeAccess {
  Runtime& runtime;
  EventSink& events;
  std::function<void()> strike;  ///< To be called whenever the defect changes what happens.
};

class RuntimeInterceptor : public Runtime, public EventSink {
 public:
  explicit RuntimeInterceptor(NodeAccess node) : inner_(node.runtime), node_(std::move(node)) {}

  NodeId self() const override { return inner_.self(); }
  Micros now_us() override { return inner_.now_us(); }
  void sleep(Micros span_us) override { inner_.sleep(span_us); }
  void send(NodeId to, MessagePtr message) override { inner_.send(to, std::move(message)); }
  std::optional<Envelope> receive(Micros deadline_us) override {
    return inner_.receive(deadline_us);
  }
  CommitStatus commit(const Transaction& transaction) override {
    return inner_.commit(transaction);
  }
  std::optional<Row> read(TableId table, const Bytes& key) override {
    return inner_.read(table, key);
  }
  std::optional<std::vector<Row>> scan(TableId table) override { return inner_.scan(table); }
  std::uint32_t choose(const ChoiceSite& site, std::uint32_t entity,
                       std::uint32_t options) override {
    return inner_.choose(site, entity, options);
  }
  void emit(NodeId node, const Event& event) final {
    overhear(event);
    node_.events.emit(node, event);
  }
  void mark(NodeId node, std::string_view name) final { node_.events.mark(node, name); }

 protected:
  virtual void overhear(const Event& /*event*/) {}
  void strike() const { node_.strike(); }

  /// If the message is a Body, replaces it with a copy as `change` leaves it.
  template <typename Body, typename Change>
  static void rewrite(MessagePtr& message, const Change& change) {
    if (const Body* original = cluster::body_if<Body>(message)) {
      Body copy = *original;
      change(copy);
      message = cluster::packet(std::move(copy));
    }
  }

 private:
  Runtime& inner_;
  NodeAccess node_;
};

/// Makes the interceptor for each life of each node of one job.
using Defect = std::function<std::unique_ptr<RuntimeInterceptor>(NodeAccess)>;

template <typename Kind>
Defect on_every_node() {
  return [](NodeAccess node) { return std::make_unique<Kind>(std::move(node)); };
}

Defect leaked_hold();
Defect finished_source_holds_watermark();
Defect missed_wakeup();
Defect inactive_input_pins_watermark();
Defect premature_watermark();
Defect end_of_time_overflow();

Defect pending_work_dropped();
Defect final_commit_skipped();
Defect wait_cycle();
Defect stop_handshake_stuck();
Defect drain_not_delivered();

Defect stale_update_accepted();
Defect doubt_taken_for_fence();
Defect scan_resumed_too_late();
Defect resends_stop_after_two_moves();
Defect former_report_accepted();

}  // namespace lowtide::scenarios::defects
