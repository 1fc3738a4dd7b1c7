#include "lowtide/replay/diff/diff.h"

#include <fmt/format.h>

#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/text/describe.h"

namespace lowtide::replay {
namespace {

/// An entry without what merely tells how it came about, or nothing if that is all it tells.
std::optional<Entry> meaning_of(const Entry& entry) {
  if (const auto* moved = entry.event<event::WatermarkMoved>()) {
    return Entry{{}, Event(event::WatermarkMoved{moved->stage, moved->edge, moved->value})};
  }
  if (const auto* decision = entry.decision()) {
    if (std::holds_alternative<sim::Deviation>(*decision)) return {};
    return entry;
  }
  if (entry.event<event::JobPlanned>() || entry.event<event::JobChanged>() ||
      entry.event<event::ShardAssigned>() || entry.event<event::BundleCommitted>() ||
      entry.event<event::BundleFailed>() || entry.event<event::RecordsDropped>() ||
      entry.event<event::Published>()) {
    return entry;
  }
  return {};
}

/// A position in one recording, and its watermarks up to there.
class DiffCursor {
 public:
  /// Stages are matched by label, so that runs of two versions of a pipeline can be compared.
  struct Key {
    std::size_t job;
    std::string label;
    std::size_t namesakes_before;
    event::Edge edge;
    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct Watermark {
    Key key;
    WatermarkEnd end{};
  };

  explicit DiffCursor(RecordingReader& reader) : reader_(reader) { advance(); }

  /// Null at the end.
  const Entry* entry() const { return entry_; }
  const std::vector<Watermark>& watermarks() const { return watermarks_; }

  void advance() {
    entry_ = reader_.next();
    if (entry_ == nullptr) return;
    if (const auto* job = entry_->event<event::JobPlanned>()) add_job(*job);
    if (const auto* moved = entry_->event<event::WatermarkMoved>()) {
      const std::size_t index =
          2 * std::size_t{moved->stage} + static_cast<std::size_t>(moved->edge);
      WatermarkEnd& end = watermarks_[job_start_ + index].end;
      end = {moved->value, entry_->stamp.step, end.moves + 1,
             end.path * 0x100000001b3U + static_cast<std::uint64_t>(moved->value)};
    }
  }

  std::optional<Entry> skip_to_meaning() {
    for (; entry_ != nullptr; advance()) {
      if (std::optional<Entry> meaning = meaning_of(*entry_)) return meaning;
    }
    return {};
  }

  sim::Step step() const { return (entry_ != nullptr ? entry_->stamp : reader_.last_stamp()).step; }
  std::string line() const {
    if (entry_ != nullptr) return describe(*entry_, reader_.stages());
    return reader_.outcome() ? describe_ending(*reader_.outcome()) : "the recording stops short";
  }

 private:
  void add_job(const event::JobPlanned& job) {
    ++jobs_;
    job_start_ = watermarks_.size();
    std::map<std::string, std::size_t> namesakes;
    for (const StageInfo& stage : job.stages) {
      const std::size_t before = namesakes[stage.label]++;
      watermarks_.push_back({{jobs_, stage.label, before, event::Edge::kInput}});
      watermarks_.push_back({{jobs_, stage.label, before, event::Edge::kOutput}});
    }
  }

  RecordingReader& reader_;
  const Entry* entry_ = nullptr;
  std::vector<Watermark> watermarks_;
  std::size_t jobs_ = 0;
  std::size_t job_start_ = 0;
};

Parting parting_at(const DiffCursor& a, const DiffCursor& b) {
  return {{a.step(), b.step()}, {a.line(), b.line()}};
}

std::optional<Parting> find_first(DiffCursor& a, DiffCursor& b) {
  for (; a.entry() != nullptr && b.entry() != nullptr; a.advance(), b.advance()) {
    if (!same_entry(*a.entry(), *b.entry())) return parting_at(a, b);
  }
  if (a.entry() == nullptr && b.entry() == nullptr && a.line() == b.line()) return {};
  return parting_at(a, b);
}

std::optional<Parting> find_meaningful(DiffCursor& a, DiffCursor& b) {
  for (;; a.advance(), b.advance()) {
    const std::optional<Entry> in_a = a.skip_to_meaning();
    const std::optional<Entry> in_b = b.skip_to_meaning();
    if (!in_a && !in_b) return {};
    if (!in_a || !in_b || !same_body(*in_a, *in_b)) return parting_at(a, b);
  }
}

void compare_watermarks(const DiffCursor& a, const DiffCursor& b, Difference& difference) {
  std::map<DiffCursor::Key, WatermarkEnd> unmatched;
  for (const auto& [key, end] : b.watermarks()) unmatched[key] = end;
  for (const auto& [key, end] : a.watermarks()) {
    const auto other = unmatched.extract(key);
    if (!other) {
      difference.watermarks.push_back({key.job, key.label, key.edge, {end, std::nullopt}});
    } else if (other.mapped().value != end.value) {
      difference.watermarks.push_back({key.job, key.label, key.edge, {end, other.mapped()}});
    } else if (other.mapped().path != end.path) {
      ++difference.other_paths;
    }
  }
  for (const auto& [key, end] : unmatched) {
    difference.watermarks.push_back({key.job, key.label, key.edge, {std::nullopt, end}});
  }
}

std::string moment_wording(const std::optional<sim::Moment>& moment) {
  if (!moment) return "never";
  if (moment->unit == sim::Moment::Unit::kTime) return format_duration(moment->value);
  return fmt::format("{} {}", name_of(moment->unit), moment->value);
}

std::vector<std::pair<std::string, std::string>> setup_of(const RecordingReader& reader) {
  const RunSpec& spec = reader.spec();
  const sim::Plan& plan = spec.plan;
  const auto named = [](const auto& value) {
    return std::string(value ? name_of(*value) : "default");
  };
  return {
      {"input", spec.input.path},
      {"arguments", fmt::format("[{}]", fmt::join(spec.input.arguments, " "))},
      {"engine revision", std::to_string(reader.engine_revision())},
      {"seed", std::to_string(plan.seed)},
      {"scheduler", std::string(name_of(plan.scheduling))},
      {"random faults", plan.draw_faults ? "on" : "off"},
      {"random choices", plan.draw_choices ? "on" : "off"},
      {"scripted faults", std::to_string(plan.faults.size())},
      {"branch", plan.branch ? fmt::format("after step {}", plan.branch->step) : "none"},
      {"drain", moment_wording(spec.drain)},
      {"cancel", moment_wording(spec.cancel)},
      {"until", fmt::format("[{}]", fmt::join(spec.until, ", "))},
      {"workers", spec.workers ? std::to_string(*spec.workers) : "default"},
      {"mode", named(spec.mode)},
      {"end timers", named(spec.end_timers)},
      {"retries", named(spec.retries)},
      {"combining", spec.precombine ? "before the shuffle" : "as chosen"},
  };
}

std::vector<std::string> compare_setups(const RecordingReader& a, const RecordingReader& b) {
  std::vector<std::string> lines;
  const auto in_a = setup_of(a);
  const auto in_b = setup_of(b);
  for (std::size_t i = 0; i < in_a.size(); ++i) {
    if (in_a[i] == in_b[i]) continue;
    lines.push_back(
        fmt::format("{}: {} against {}", in_a[i].first, in_a[i].second, in_b[i].second));
  }
  const Input& input_a = a.spec().input;
  const Input& input_b = b.spec().input;
  const auto same_content = [](const Fingerprint& x, const Fingerprint& y) {
    return x.hash == y.hash;
  };
  if (input_a.text != input_b.text ||
      !std::ranges::equal(input_a.files, input_b.files, same_content)) {
    lines.emplace_back("the inputs' contents differ");
  }
  return lines;
}

}  // namespace

Difference diff(RecordingReader& a, RecordingReader& b) {
  Difference difference{compare_setups(a, b)};
  DiffCursor in_a(a);
  DiffCursor in_b(b);
  difference.first = find_first(in_a, in_b);
  difference.meaningful = find_meaningful(in_a, in_b);
  while (in_a.entry() != nullptr) in_a.advance();
  while (in_b.entry() != nullptr) in_b.advance();
  compare_watermarks(in_a, in_b, difference);
  return difference;
}

}  // namespace lowtide::replay
