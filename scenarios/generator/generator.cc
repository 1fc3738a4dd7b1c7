// Grows a pipeline one transform at a time, knowing just enough of each collection to keep it
// valid.
#include "lowtide/scenarios/generator/generator.h"

#include <array>

#include "lowtide/scenarios/generator/parts.h"

namespace lowtide::scenarios {
namespace {

enum class Sources : std::uint8_t { kBounded, kUnbounded, kScripted };

struct Branch {
  Port port{};
  std::size_t windowing = 0;  ///< The same number for branches that can be flattened.
  bool sessions = false;
  bool global = true;
  bool numeric = true;
  std::int64_t records = generated::kMostSourceRecords;  ///< Roughly, at most.
  bool read = false;
};

class PipelineGenerator {
 public:
  PipelineGenerator(sim::Random& random, Sources sources, bool drained)
      : random_(random), sources_(sources), drained_(drained) {}

  std::vector<Transform> generate() {
    add_source(sources_);
    while (branches_.size() < 3 && random_.one_in(3)) {
      add_source(sources_ == Sources::kUnbounded && random_.one_in(2) ? sources_
                                                                      : Sources::kBounded);
    }
    for (std::int64_t steps = random_.between(1, 7); steps > 0; --steps) add_step();
    // A sink on a collection that is also read checks it even where what follows is not determined.
    for (const Branch& branch : branches_) {
      if (!branch.read || random_.one_in(6)) add("Sink", kind::Sink{}, {branch.port});
    }
    return std::move(pipeline_);
  }

 private:
  static constexpr std::int64_t kMostRecords = 120;

  Port add(const std::string& name, Kind kind, std::vector<Port> inputs = {},
           std::optional<Port> side = {}) {
    pipeline_.push_back({name + std::to_string(pipeline_.size()), std::move(kind),
                         std::move(inputs), std::move(side)});
    return {pipeline_.back().name};
  }

  /// Puts a transform after `branch`, which then stands for its output.
  void extend(Branch& branch, const std::string& name, Kind kind, std::optional<Port> side = {}) {
    std::vector<Port> inputs = std::move(also_reading_);
    also_reading_.clear();
    inputs.insert(inputs.begin(), branch.port);
    branch.port = add(name, std::move(kind), std::move(inputs), std::move(side));
  }

  void add_source(Sources sources) {
    Branch branch;
    if (sources == Sources::kScripted) {
      branch.port = add("Script", generated::scripted_source(random_));
    } else if (sources == Sources::kUnbounded && random_.one_in(3)) {
      branch.port = add("Follow", generated::conditional_source(random_));
    } else if (sources == Sources::kUnbounded) {
      branch.port = add("Stream", generated::unbounded_source(random_, !drained_));
    } else if (random_.one_in(8)) {
      branch.port = add("Text", generated::text_source(random_));
      extend(branch, "Words", kind::SplitWords{});
    } else if (random_.one_in(12)) {
      branch.port = add("Impulse", kind::Impulse{});
      branch.numeric = false;
    } else {
      branch.port = add("Read", generated::bounded_source(random_));
    }
    branches_.push_back(branch);
  }

  template <typename Suits>
  Branch* pick_branch(Suits suits) {
    std::vector<Branch*> fitting;
    for (Branch& branch : branches_) {
      if (suits(branch)) fitting.push_back(&branch);
    }
    if (fitting.empty()) return nullptr;
    Branch* picked = random_.pick(fitting);
    picked->read = true;
    return picked;
  }

  void add_step() {
    const bool fork = random_.one_in(4);
    Branch branch = *pick_branch([&](const Branch& any) { return fork || !any.read; });
    branch.read = false;
    if (random_.one_in(4)) also_read(branch);
    switch (random_.below(10)) {
      case 0:
      case 1:
        add_arithmetic(branch);
        break;
      case 2:
        add_side_reader(branch);
        break;
      case 3:
        add_expand(branch, std::nullopt);
        break;
      case 4:
        add_plumbing(branch);
        break;
      case 5:
      case 6:
        add_state(branch);
        break;
      default:
        add_grouping(branch);
    }
    branches_.push_back(branch);
  }

  void also_read(Branch& branch) {
    const Branch* other = pick_branch([&](const Branch& any) {
      return any.windowing == branch.windowing && any.records + branch.records <= kMostRecords &&
             (any.port.transform != branch.port.transform || any.port.output != branch.port.output);
    });
    if (other == nullptr) return;
    also_reading_ = {other->port};
    branch.numeric = branch.numeric && other->numeric;
    branch.records += other->records;
  }

  void make_numeric(Branch& branch) {
    if (!branch.numeric) extend(branch, "Length", kind::Map{kind::Map::Op::kLength});
    branch.numeric = true;
  }

  void add_arithmetic(Branch& branch) {
    make_numeric(branch);
    extend(branch, "Compute", generated::arithmetic(random_));
    if (std::holds_alternative<kind::Filter>(pipeline_.back().kind) && random_.one_in(2)) {
      branches_.emplace_back(branch).port.output = 1;
    }
  }

  void add_plumbing(Branch& branch) {
    if (random_.one_in(2)) return extend(branch, "Call", generated::call(random_));
    if (random_.one_in(3)) return extend(branch, "Flatten", kind::Flatten{});
    extend(branch, "Reshuffle", kind::Reshuffle{});
  }

  void add_expand(Branch& branch, std::optional<Port> side) {
    if (branch.records * 3 > kMostRecords) return add_plumbing(branch);
    extend(branch, "Expand", generated::expand(random_, sources_ != Sources::kBounded),
           std::move(side));
    if (random_.one_in(4)) branches_.emplace_back(branch).port.output = 1;
    branch.records *= 3;
    branch.numeric = false;
  }

  /// A main input in the global window has no one window of a windowed side input to read.
  void add_side_reader(Branch& branch) {
    const Branch* side = pick_branch([&](const Branch& any) {
      return any.numeric && !any.sessions && (any.global || !branch.global);
    });
    if (side == nullptr) return add_plumbing(branch);
    if (random_.one_in(4) && branch.records * 3 <= kMostRecords)
      return add_expand(branch, side->port);
    extend(branch, "Join", kind::SideJoin{random_.one_in(2)}, side->port);
    branch.numeric = false;
  }

  void add_window(Branch& branch, bool allow_sessions) {
    using Type = kind::Window::Type;
    kind::Window window = generated::windowing(random_);
    while ((window.type == Type::kSessions && !allow_sessions) ||
           (window.type == Type::kSliding && branch.records * 2 > kMostRecords)) {
      window = generated::windowing(random_);
    }
    extend(branch, "Window", window);
    branch.windowing = pipeline_.size();
    branch.sessions = window.type == Type::kSessions;
    branch.global = window.type == Type::kGlobal;
    if (window.type == Type::kSliding) branch.records *= 2;
  }

  void add_state(Branch& branch) {
    if (branch.sessions || random_.one_in(2)) add_window(branch, /*allow_sessions=*/false);
    if (random_.one_in(2)) return extend(branch, "Buffer", generated::buffer(random_));
    extend(branch, "Ticker", generated::ticker(random_));
    branch.numeric = true;
  }

  void add_grouping(Branch& branch) {
    using Op = kind::Combine::Op;
    if (!random_.one_in(4)) add_window(branch, /*allow_sessions=*/true);
    if (random_.one_in(2)) {
      extend(branch, "Group", kind::GroupByKey{});
      branch.numeric = false;
      return;
    }
    const Op op = branch.numeric ? static_cast<Op>(random_.below(4)) : Op::kCount;
    extend(branch, "Combine", kind::Combine{op});
    branch.numeric = op == Op::kSum || op == Op::kCount;  // An empty pane has no least value.
  }

  sim::Random& random_;
  Sources sources_;
  bool drained_;
  std::vector<Transform> pipeline_;
  std::vector<Branch> branches_;
  std::vector<Port> also_reading_;  ///< Flattened into the next transform's input.
};

JobOptions random_cluster(sim::Random& random) {
  JobOptions options;
  options.workers = static_cast<std::uint32_t>(random.log_uniform(1, 16));
  if (random.one_in(4)) options.shards = static_cast<std::uint32_t>(random.between(1, 12));
  if (random.one_in(3))
    options.queue_records = static_cast<std::uint32_t>(random.log_uniform(1, 8));
  if (random.one_in(4)) options.silence_us = random.log_uniform(100, 5000) * kMillisecond;
  options.end_timers = static_cast<EndTimers>(random.below(3));
  if (random.one_in(4)) options.retries = RetryPolicy::kForever;
  return options;
}

sim::Moment random_moment(sim::Random& random, bool may_count_steps) {
  if (may_count_steps && random.one_in(2))
    return {sim::Moment::Unit::kStep, random.between(0, 400)};
  return {sim::Moment::Unit::kTime, random.log_uniform(1, 8000) * kMillisecond};
}

/// Drawn faults are spread thin. These strike a node hard, and often just as the drain begins.
sim::Fault aimed_fault(sim::Random& random, const Scenario& scenario) {
  sim::Fault fault{random.pick(std::array{sim::fault::kCrash, sim::fault::kPause,
                                          sim::fault::kPartition, sim::fault::kOneWayPartition})};
  fault.entity = static_cast<NodeId>(random.between(0, scenario.options.workers));
  fault.at = scenario.drain && random.one_in(2) ? *scenario.drain : random_moment(random, true);
  fault.at.value += random.log_uniform(0, fault.at.unit == sim::Moment::Unit::kStep ? 30 : 5000);
  fault.amount = random.between(1, 3 * scenario.options.silence_us / kMillisecond) * kMillisecond;
  return fault;
}

}  // namespace

Scenario generate_scenario(std::uint64_t number) {
  sim::Random random(number, sim::key_of("generator"));
  using enum Sources;
  const Sources sources =
      random.pick(std::array{kBounded, kBounded, kBounded, kUnbounded, kUnbounded, kScripted});
  const bool drained = sources == kUnbounded ? !random.one_in(3) : random.one_in(5);

  Scenario scenario;
  scenario.description = "Generated scenario " + std::to_string(number) + ".";
  scenario.pipeline = PipelineGenerator(random, sources, drained).generate();
  scenario.options = random_cluster(random);
  scenario.plan.seed = number;
  scenario.plan.scheduling = random.one_in(3) ? sim::Scheduling::kPct : sim::Scheduling::kUniform;
  scenario.plan.draw_faults = true;
  scenario.plan.draw_choices = true;
  // A source that is idle for good takes no more steps, so only a time is sure to come.
  if (drained) scenario.drain = random_moment(random, sources != kUnbounded);
  while (random.one_in(2)) scenario.plan.faults.push_back(aimed_fault(random, scenario));
  if (random.one_in(40)) scenario.cancel = random_moment(random, true);
  if (random.one_in(20)) scenario.until = {scenario.pipeline.back().name};
  scenario.expect.reference = true;
  return scenario;
}

bool all_bounded(const Scenario& scenario) {
  return std::all_of(scenario.pipeline.begin(), scenario.pipeline.end(), [](const Transform& each) {
    if (const auto* sequence = std::get_if<kind::Sequence>(&each.kind)) {
      return sequence->bounded.value_or(sequence->count.has_value());
    }
    if (const auto* expand = std::get_if<kind::Expand>(&each.kind)) return expand->bounded;
    if (const auto* log = std::get_if<kind::PartitionedLog>(&each.kind))
      return !log->options.end_offsets.empty();
    return !std::holds_alternative<kind::TestStream>(each.kind) &&
           !std::holds_alternative<kind::GrowingFile>(each.kind);
  });
}

}  // namespace lowtide::scenarios
