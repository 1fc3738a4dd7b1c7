#include "lowtide/scenarios/real/real_run.h"

#include <fmt/format.h>

#include <chrono>
#include <functional>
#include <utility>

#include "lowtide/engine/cluster/inventory.h"
#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/model/codec.h"
#include "lowtide/engine/real/cluster.h"
#include "lowtide/engine/real/disk_file.h"
#include "lowtide/engine/real/file_sink.h"
#include "lowtide/engine/real/kafka_log.h"
#include "lowtide/engine/sources/text_file.h"
#include "lowtide/scenarios/driver/simulation.h"
#include "lowtide/scenarios/real/real_job.h"
#include "lowtide/scenarios/real/real_run_judge.h"
#include "lowtide/scenarios/run/assembly.h"

namespace lowtide::scenarios {
namespace {

constexpr Micros kOrderCheckUs = 20 * kMillisecond;
constexpr Micros kUpkeepUs = 200 * kMillisecond;
constexpr std::size_t kTextPartBytes = std::size_t{1} << 20U;

replay::Stamp stamp_of(const real::Turn& turn) { return {turn.step, turn.elapsed_us, turn.node}; }

bool has_come(const std::optional<sim::Moment>& moment, const replay::Stamp& now) {
  if (!moment) return false;
  const bool timed = moment->unit == sim::Moment::Unit::kTime;
  return moment->value <= (timed ? now.elapsed_us : static_cast<std::int64_t>(now.step));
}

class RealRun final : public real::Witness {
 public:
  RealRun(replay::RunSpec spec, const RealHost& host)
      : spec_(std::move(spec)), host_(host), scenario_(read_real_scenario(spec_.input)) {
    check_real_outputs(scenario_, spec_.input, host.state_directory, host.other_output);
    open_sources();
    const Graph graph = Assembly(scenario_, false).graph();
    JobOptions options = job_options(spec_, graph, real_options(scenario_.options));
    job_.emplace(graph, options);  // What it refuses is refused before any file is made.
    store_.emplace(host.state_directory, identity_of(scenario_, options));
    stored_ = store_->scan_all();
    options.resumed = !stored_.empty();
    job_.emplace(graph, options);
    for_each_kind<kind::Sink>(scenario_, [&](std::int64_t index, const kind::Sink& sink) {
      const StageId stage = graph.find(transform(index).name);
      if (!sink.path.empty())
        at_line(index, [&] { sinks_.try_emplace(stage, *store_, stage, sink.path); });
    });
  }

  replay::Outcome run(replay::TraceSink* sink) {
    begin(sink);
    real::Cluster& cluster = cluster_.emplace(*store_, *this, spec_.plan.start_us);
    cluster.add_nodes(job_->node_count());
    bool going = give_orders();
    keep_up();
    cluster.start([this](Runtime& runtime, EventSink& events) { job_->run_node(runtime, events); });
    for (Micros upkeep_us = kUpkeepUs; going && !cluster.wait(kOrderCheckUs);) {
      going = give_orders();
      if (cluster.elapsed_us() < upkeep_us) continue;
      keep_up();
      upkeep_us = cluster.elapsed_us() + kUpkeepUs;
    }
    cluster.halt();
    keep_up();
    return judge_->finish();
  }

  void event(const real::Turn& turn, const Event& event) override {
    if (const auto* published = std::get_if<event::Published>(&event)) {
      const auto sink = sinks_.find(published->stage);
      if (sink != sinks_.end())
        sink->second.add(published->record.key + '\t' + published->record.value + '\n');
    }
    judge_->event(stamp_of(turn), event);
  }

  void turn_ended(const real::Turn& turn) override {
    judge_->observation(stamp_of(turn), observed(Observed::kTurnEnded, turn.calls));
  }

 private:
  const Transform& transform(std::int64_t index) const {
    return scenario_.pipeline[static_cast<std::size_t>(index)];
  }

  void at_line(std::int64_t index, const std::function<void()>& action) const {
    try {
      action();
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}:{}: {}", spec_.input.path, transform(index).line, error.what()));
    }
  }

  void open_sources() {
    const auto exchange_of = [this](NodeId worker) -> Exchange {
      return std::bind_front(&RealRun::exchange, this, worker);
    };
    for_each_kind<kind::TextFile>(scenario_, [&](std::int64_t index, kind::TextFile& file) {
      if (!file.path.empty()) at_line(index, [&] { file = {.text = read_file(file.path)}; });
    });
    for_each_kind<kind::GrowingFile>(scenario_, [&](std::int64_t index, kind::GrowingFile& file) {
      at_line(index, [&] {
        if (file.path.empty()) throw InputError("a real run needs the file's 'path'");
        connect(file, index, real::open_disk_file(file.path), exchange_of);
      });
    });
    for_each_kind<kind::PartitionedLog>(
        scenario_, [&](std::int64_t index, kind::PartitionedLog& log) {
          at_line(index, [&] {
            if (log.brokers.empty())
              throw InputError("a real run needs the log's 'brokers' and 'topic'");
            const std::int64_t least =
                std::max(log.options.partitions, std::ssize(log.options.end_offsets));
            connect(log, index,
                    real::open_kafka_log({log.brokers, log.topic, log.client_config}, least),
                    exchange_of);
          });
        });
  }

  /// I/O that fails is no fault of the job's, so it ends the run and not the job.
  Bytes exchange(NodeId worker, replay::Observation seen,
                 const std::function<void(Bytes&)>& append_answer) {
    try {
      append_answer(seen.data);
    } catch (const InputError&) {
      cluster_.value().abandon();
    }
    cluster_.value().in_turn(
        worker, [&](const real::Turn& turn) { judge_->observation(stamp_of(turn), seen); });
    return std::move(seen.data);
  }

  void begin(replay::TraceSink* sink) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    spec_.plan = {.start_us = now / std::chrono::microseconds(1)};
    spec_.input.kind = kRealInput;
    spec_.input.files.clear();
    RealRunJudge& judge = judge_.emplace(spec_, sink);
    judge.event({}, job_->plan());
    for (const Event& event : inventory_of(stored_, spec_.plan.start_us)) judge.event({}, event);
    for (const Row& row : std::exchange(stored_, {})) {
      Bytes data;
      Encoder(data).bytes(row.key).bytes(*row.value);
      judge.observation({}, observed(Observed::kStoredRow, row.table, std::move(data)));
    }
    for_each_kind<kind::TextFile>(scenario_, [&](std::int64_t index, const kind::TextFile& file) {
      for (std::size_t at = 0; at < file.text.size(); at += kTextPartBytes) {
        judge.observation({},
                          observed(Observed::kText, index, file.text.substr(at, kTextPartBytes)));
      }
    });
    judge.observation({}, observed(Observed::kStarted));
  }

  /// False once the budget is spent.
  bool give_orders() {
    bool going = true;
    real::Cluster& cluster = cluster_.value();
    cluster.between_turns([&](const real::Turn& last) {
      const replay::Stamp now{last.step, cluster.elapsed_us()};
      const auto give_once = [&](bool& given, Observed kind, const Command& command) {
        if (std::exchange(given, true)) return;
        cluster.give(command);
        judge_->observation(now, observed(kind));
      };
      const int interrupts = host_.interrupts();
      if (interrupts > 0 || has_come(spec_.drain, now))
        give_once(drained_, Observed::kDrain, Command::drain());
      if (interrupts > 1 || has_come(spec_.cancel, now))
        give_once(cancelled_, Observed::kCancel, Command::cancel());
      const replay::Budget& budget = spec_.budget;
      going = (budget.steps == 0 || now.step < budget.steps) &&
              (budget.time_us == 0 || now.elapsed_us < budget.time_us);
    });
    return going;
  }

  void keep_up() {
    cluster_.value().between_turns([this](const real::Turn& /*last*/) {
      for (auto& [stage, sink] : sinks_) sink.write_out();
      host_.look(judge_->state());
    });
    host_.show();
  }

  replay::RunSpec spec_;
  const RealHost& host_;
  Scenario scenario_;
  std::optional<Job> job_;
  std::optional<real::Store> store_;
  std::vector<Row> stored_;
  std::map<StageId, real::FileSink> sinks_;
  std::optional<RealRunJudge> judge_;
  bool drained_ = false;
  bool cancelled_ = false;
  std::optional<real::Cluster> cluster_;  ///< Last, since its threads use all the rest.
};

}  // namespace

replay::Outcome run_real(replay::RunSpec spec, const RealHost& host, replay::TraceSink* sink) {
  return RealRun(std::move(spec), host).run(sink);
}

}  // namespace lowtide::scenarios
