#include "lowtide/scenarios/run/expectation.h"

#include <fmt/format.h>

#include <utility>

#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/builder/combiner.h"
#include "lowtide/scenarios/reference/reference.h"

namespace lowtide::scenarios {
namespace {

std::string pattern_text(const ExpectedRecord& record) {
  std::string text = "'" + replay::printable(record.value) + "'";
  if (record.key && !record.key->empty())
    text += " for key '" + replay::printable(*record.key) + "'";
  if (record.time && *record.time != kMinusInfinity) {
    text += " at " + replay::format_timestamp(*record.time);
  }
  return text;
}

std::string some_of(const std::vector<ExpectedRecord>& records, std::string_view what) {
  constexpr std::size_t kMostShown = 3;
  std::string text = fmt::format("{} {}", replay::format_count(records.size(), "record"), what);
  for (std::size_t index = 0; index < std::min(records.size(), kMostShown); ++index) {
    text += (index == 0 ? ": " : ", ") + pattern_text(records[index]);
  }
  return records.size() > kMostShown ? text + ", ..." : text;
}

/// Pairs expected records with actual ones of the same value. Where parts are left out, the first
/// fit may be another's only one, so earlier pairs give way along augmenting paths.
class Pairing {
 public:
  explicit Pairing(const std::vector<Record>& actual) {
    for (const Record& record : actual) by_value_[record.value].push_back({&record});
  }

  bool add(const ExpectedRecord& expected) {
    ++round_;
    return place(expected, by_value_[expected.value]);
  }

  std::vector<ExpectedRecord> unpaired() const {
    std::vector<ExpectedRecord> left;
    for (const auto& [value, slots] : by_value_) {
      for (const Slot& slot : slots) {
        if (slot.taken_by != nullptr) continue;
        left.push_back({slot.record->key, slot.record->value, slot.record->timestamp});
      }
    }
    return left;
  }

 private:
  struct Slot {
    const Record* record;
    const ExpectedRecord* taken_by = nullptr;
    std::uint64_t tried_in = 0;
  };

  bool place(const ExpectedRecord& expected, std::vector<Slot>& slots) {
    const auto fits = [&expected](const Slot& slot) {
      return (!expected.key || *expected.key == slot.record->key) &&
             (!expected.time || *expected.time == slot.record->timestamp);
    };
    auto found = std::ranges::find_if(
        slots, [&](const Slot& slot) { return slot.taken_by == nullptr && fits(slot); });
    if (found == slots.end()) {
      found = std::ranges::find_if(slots, [&](Slot& slot) {
        if (!fits(slot) || std::exchange(slot.tried_in, round_) == round_) return false;
        const ExpectedRecord& rival = *slot.taken_by;
        return (rival.key != expected.key || rival.time != expected.time) && place(rival, slots);
      });
    }
    if (found != slots.end()) found->taken_by = &expected;
    return found != slots.end();
  }

  std::map<std::string_view, std::vector<Slot>> by_value_;
  std::uint64_t round_ = 0;
};

std::string mismatch_between(const std::vector<ExpectedRecord>& expected,
                             const std::vector<Record>& actual) {
  Pairing pairing(actual);
  std::vector<ExpectedRecord> missing;
  for (const ExpectedRecord& record : expected) {
    if (!pairing.add(record)) missing.push_back(record);
  }
  std::vector<std::string> parts;
  if (!missing.empty()) parts.push_back(some_of(missing, "missing"));
  if (const auto extra = pairing.unpaired(); !extra.empty()) {
    parts.push_back(some_of(extra, "not expected"));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// What a drain leaves of each partition of a sequence is a prefix of it.
std::string gap_in(const kind::Sequence& sequence, const std::vector<Record>& read) {
  std::multiset<std::int64_t> numbers;
  for (const Record& record : read) numbers.insert(to_number(record.value));
  for (const std::int64_t number : numbers) {
    if (numbers.count(number) > 1) return fmt::format("record {} was read twice", number);
    if (number >= sequence.partitions && !numbers.contains(number - sequence.partitions)) {
      return fmt::format("record {} was skipped", number - sequence.partitions);
    }
  }
  return "";
}

class Examiner {
 public:
  Examiner(const Scenario& scenario, const replay::RunSpec& spec, JobState state,
           const Assembly& assembly, const RecordsByName& results)
      : scenario_(scenario), spec_(spec), state_(state), assembly_(assembly), results_(results) {}

  Findings examine() && {
    if (spec_.drain && state_ != JobState::kDone) follow_drain();
    const bool partial = state_ == JobState::kReached || !spec_.until.empty();
    const std::map<std::string, reference::Result> oracle = consult_reference();
    for (const Transform& transform : scenario_.pipeline) {
      const auto* sink = std::get_if<kind::Sink>(&transform.kind);
      if (sink == nullptr) continue;
      const std::string& name = transform.name;
      if (sink->acknowledge) check_acknowledged(name);
      const bool awaited = std::ranges::find(spec_.until, name) != spec_.until.end();
      if (state_ == JobState::kCancelled || (partial && !awaited)) continue;
      check_listed(name);
      if (oracle.contains(name)) check_reference(name, oracle.at(name));
    }
    return std::move(findings_);
  }

 private:
  /// Finds what the drain may have shortened, and of that, what no tap can account for.
  void follow_drain() {
    const std::set<std::string>& drainable = assembly_.drainable();
    for (const Transform& transform : scenario_.pipeline) {
      if (drainable.contains(transform.name)) shortened_.insert(transform.name);
      std::vector<Port> ports = transform.inputs;
      if (transform.side) ports.push_back(*transform.side);
      for (const Port& port : ports) {
        if (!shortened_.contains(port.transform)) continue;
        shortened_.insert(transform.name);
        const bool untapped = port.output != 0 && drainable.contains(port.transform);
        if (untapped || unaccounted_.contains(port.transform) || !spec_.until.empty()) {
          unaccounted_.insert(transform.name);
        }
      }
    }
  }

  std::map<std::string, reference::Result> consult_reference() {
    if (!scenario_.expect.reference || state_ == JobState::kCancelled) return {};
    RecordsByName read;
    for (const Transform& transform : scenario_.pipeline) {
      const std::string& name = transform.name;
      if (!shortened_.contains(name) || !assembly_.drainable().contains(name)) continue;
      read[name] = results_.at(name);
      const auto* sequence = std::get_if<kind::Sequence>(&transform.kind);
      if (sequence != nullptr && spec_.until.empty()) blame(name, gap_in(*sequence, read[name]));
    }
    if (!spec_.end_timers) return reference::evaluate(scenario_, read);
    Scenario as_run = scenario_;
    as_run.options.end_timers = *spec_.end_timers;
    return reference::evaluate(as_run, read);
  }

  void check_listed(const std::string& sink) {
    const auto expected = scenario_.expect.records.find(sink);
    if (expected == scenario_.expect.records.end()) return;
    const EndTimers own_policy = scenario_.options.end_timers;
    if (shortened_.contains(sink)) {
      pass_over(sink, "the expected records", "a drain cut its source short");
    } else if (spec_.end_timers.value_or(own_policy) != own_policy &&
               depends_on_end_timers(scenario_)) {
      pass_over(sink, "the expected records", "they are for another end-timers policy");
    } else {
      blame(sink, mismatch_between(expected->second, results_.at(sink)));
    }
  }

  void check_reference(const std::string& sink, const reference::Result& result) {
    if (unaccounted_.contains(sink)) {
      pass_over(sink, "the reference", "what the drain let it read is not known");
    } else if (!result.undetermined.empty()) {
      pass_over(sink, "the reference", result.undetermined);
    } else {
      blame(sink, reference::difference(result, results_.at(sink)));
    }
  }

  void check_acknowledged(const std::string& sink) {
    const std::multiset<Record> committed(results_.at(sink).begin(), results_.at(sink).end());
    if (std::ranges::includes(committed, assembly_.outside().all_acknowledged(sink))) return;
    blame(sink, "it acknowledged a record that was never committed");
  }

  void blame(const std::string& transform, std::string detail) {
    if (!detail.empty()) findings_.wrong.push_back({transform, "wrong-result", std::move(detail)});
  }
  void pass_over(const std::string& sink, std::string_view what, std::string_view why) {
    findings_.notes.push_back(fmt::format("'{}' was not held to {}: {}", sink, what, why));
  }

  const Scenario& scenario_;
  const replay::RunSpec& spec_;
  JobState state_;
  const Assembly& assembly_;
  const RecordsByName& results_;
  std::set<std::string> shortened_;
  std::set<std::string> unaccounted_;
  Findings findings_;
};

}  // namespace

Findings check_results(const Scenario& scenario, const replay::RunSpec& spec, JobState state,
                       const Assembly& assembly, const RecordsByName& results) {
  return Examiner(scenario, spec, state, assembly, results).examine();
}

bool depends_on_end_timers(const Scenario& scenario) {
  return std::ranges::any_of(scenario.pipeline, [](const Transform& transform) {
    if (const auto* ticker = std::get_if<kind::Ticker>(&transform.kind)) {
      return ticker->domain == TimeDomain::kProcessing;
    }
    const auto* buffer = std::get_if<kind::Buffer>(&transform.kind);
    return buffer != nullptr && buffer->max_wait_us != kForever && !buffer->flush_at_end;
  });
}

}  // namespace lowtide::scenarios
