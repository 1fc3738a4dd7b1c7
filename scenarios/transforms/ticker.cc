// ticker: a timer that sets itself again.
//
// Its state is the earliest timestamp seen, or -inf once no record may restart the count.
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

class Ticking final : public DoFn {
 public:
  Ticking(const kind::Ticker& ticker, Millis lateness_ms)
      : ticker_(ticker), lateness_ms_(lateness_ms) {}

  void process(const Record& record, Context& context) override {
    const Timestamp time = record.timestamp == kMinusInfinity ? 0 : record.timestamp;
    const Bytes earliest = context.read("earliest");
    if (earliest.empty()) {
      context.set_timer("forget", TimeDomain::kEvent, record.window.expiry(lateness_ms_),
                        kPlusInfinity);
    } else if (!in_event_time() || time >= to_number(earliest)) {
      return;
    }
    context.write("earliest", std::to_string(time));
    arm(1, time, record.window, context);
  }

  void on_timer(const Timer& timer, Context& context) override {
    if (timer.cell.name == "forget") return context.clear("earliest");
    const std::int64_t round = to_number(timer.payload);
    if (round == 1 && !context.read("earliest").empty()) {
      context.write("earliest", std::to_string(kMinusInfinity));
    }
    context.emit(timer.cell.key, timer.payload);
    arm(round + 1, timer.time, timer.cell.window, context);
  }

 private:
  bool in_event_time() const { return ticker_.domain == TimeDomain::kEvent; }

  void arm(std::int64_t round, Timestamp previous, const Window& window, Context& context) const {
    if (ticker_.rounds && round > *ticker_.rounds) return;
    const Timestamp due = shifted(
        in_event_time() ? previous : context.bundle().now_us() / kMillisecond, ticker_.period_ms);
    if (in_event_time() && due > window.last) return;
    context.set_timer("tick", ticker_.domain, due, in_event_time() ? due : window.last,
                      std::to_string(round));
  }

  kind::Ticker ticker_;
  Millis lateness_ms_;
};

void describe_ticker(yaml::Fields& fields, kind::Ticker& ticker) {
  fields.optional("domain", ticker.domain, yaml::one_of<TimeDomain>({"event", "processing"}));
  fields.optional("period", ticker.period_ms, yaml::duration_ms());
  fields.optional("rounds", ticker.rounds, yaml::integer(0));
}

Stream attach_ticker(const kind::Ticker& ticker, const Site& site) {
  return site.input.stateful(site.name,
                             Ticking(ticker, site.input.windowing().allowed_lateness_ms));
}

}  // namespace

KindEntry ticker_entry() {
  return kind_entry({.name = "ticker", .stateful = true}, attach_ticker, describe_ticker);
}

}  // namespace lowtide::scenarios
