#include "lowtide/replay/compare/result_log.h"

#include "lowtide/replay/blame/user_terms.h"
#include "lowtide/replay/compare/element_sums.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/text/values.h"

namespace lowtide::replay {
namespace {

constexpr std::size_t kSampleCharacters = 160;

void add_sample(Contents& contents, std::string_view text, const Window& window) {
  std::vector<ElementSample>& samples = contents.samples;
  const std::uint64_t hash = hash_element(text, window);
  const auto at = std::ranges::lower_bound(samples, hash, {}, &ElementSample::hash);
  if (at != samples.end() && at->hash == hash) {
    ++at->count;
  } else if (at != samples.end() || samples.size() < Contents::kMostSamples) {
    samples.insert(at, {hash, window, printable(text, kSampleCharacters), 1});
    if (samples.size() > Contents::kMostSamples) samples.pop_back();
  }
}

void add_to(Contents& contents, std::string_view text, const Window& window, Timestamp timestamp) {
  ++contents.count;
  contents.informative = contents.informative || text != kNoValue;
  add_sample(contents, text, window);
  std::vector<WindowContents>& windows = contents.windows;
  auto at = std::ranges::lower_bound(windows, window, {}, &WindowContents::window);
  if (at == windows.end() || at->window != window) at = windows.insert(at, {window});
  add_element(at->sums, text, timestamp);
  if (windows.size() <= Contents::kMostWindows) return;
  windows.pop_back();
  contents.more_windows = true;
}

}  // namespace

ResultLog::ResultLog(std::string_view baseline) {
  if (!baseline.empty()) baseline_ = decode_results(baseline);
}

void ResultLog::describe(Dataflow flow) {
  makers_.assign(flow.collections.size(), {});
  for (std::size_t transform = 0; transform < flow.transforms.size(); ++transform) {
    const std::vector<CollectionNumber>& outputs = flow.transforms[transform].outputs;
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      makers_.at(outputs[output]) = {transform, output};
    }
  }
  flows_.push_back(std::move(flow));
  unfinished_.clear();
  results_.jobs.emplace_back();
  begin_job();
}

void ResultLog::begin_job() {
  const bool ran_before = !unfinished_.empty();
  JobResults& job = results_.jobs.back() = {};
  for (const FlowTransform& transform : flows_.back().transforms) {
    job.transforms.push_back({.name = transform.applied.name,
                              .outputs = std::vector<Contents>(transform.outputs.size()),
                              .may_differ = transform.may_differ,
                              .ran_again = ran_before});
  }
}

void ResultLog::event(const Event& event) {
  if (flows_.empty()) return;
  if (const auto* planned = std::get_if<event::JobPlanned>(&event)) {
    begin_job();
    unfinished_.assign(planned->stages.size(), 0);
  } else if (const auto* started = std::get_if<event::BundleStarted>(&event)) {
    ++unfinished_[started->place.stage];
  } else if (const auto* commit = std::get_if<event::BundleCommitted>(&event)) {
    --unfinished_[commit->place.stage];
  } else if (const auto* seen = std::get_if<event::ElementsSeen>(&event)) {
    for (const event::Sighting& element : seen->elements) add(element);
  }
}

void ResultLog::end_job(const RunState& state) {
  if (flows_.empty()) return;
  const Dataflow& flow = flows_.back();
  JobResults& job = results_.jobs.back();
  job.drained = state.drain().has_value();
  const bool finished =
      state.job().state == JobState::kDone || state.job().state == JobState::kDrained;
  for (TransformResults& transform : job.transforms) transform.files.complete = finished;
  for (CollectionNumber collection = 0; collection < flow.collections.size(); ++collection) {
    contents_of(collection).complete =
        state.stage(flow.collections[collection]).output.value >= kPlusInfinity;
  }
  for (StageId stage = 0; stage < unfinished_.size(); ++stage) {
    if (unfinished_[stage] == 0) continue;
    std::vector<std::string> steps = state.stages()[stage].members;
    steps.push_back(state.stages()[stage].label);
    for (const std::string& step : steps) {
      if (TransformResults* transform = find(flows_.size() - 1, step)) transform->ran_again = true;
    }
  }
}

Contents& ResultLog::contents_of(CollectionNumber collection) {
  const Maker& maker = makers_.at(collection);
  return results_.jobs.back().transforms[maker.transform].outputs[maker.output];
}

TransformResults* ResultLog::find(std::size_t job, std::string_view step) {
  TransformResults* found = nullptr;
  for (TransformResults& transform : results_.jobs.at(job).transforms) {
    const bool closer = found == nullptr || transform.name.size() > found->name.size();
    if (closer && is_part_of(step, transform.name)) found = &transform;
  }
  return found;
}

bool ResultLog::wants(CollectionNumber collection) const {
  const Maker& maker = makers_.at(collection);
  const std::size_t job = results_.jobs.size() - 1;
  if (job >= baseline_.jobs.size()) return true;
  const std::vector<TransformResults>& plain = baseline_.jobs[job].transforms;
  return maker.transform >= plain.size() || maker.output >= plain[maker.transform].outputs.size() ||
         plain[maker.transform].outputs[maker.output].left_out.empty();
}

void ResultLog::add(const event::Sighting& element) {
  add_to(contents_of(element.collection), element.text, element.window, element.timestamp);
}

void ResultLog::leave_out(CollectionNumber collection, std::string why) {
  contents_of(collection).left_out = std::move(why);
}

void ResultLog::excuse(std::string_view step, const std::string& why) {
  TransformResults* transform = flows_.empty() ? nullptr : find(flows_.size() - 1, step);
  if (transform != nullptr && transform->may_differ.empty()) transform->may_differ = why;
}

void ResultLog::add_file(std::size_t job, std::string_view step,
                         const std::vector<std::string>& lines) {
  TransformResults* transform = find(job, step);
  if (transform == nullptr) return;
  for (const std::string& line : lines) add_to(transform->files, line, {}, 0);
}

void ResultLog::leave_out_files(std::size_t job, std::string_view step, std::string why) {
  if (TransformResults* transform = find(job, step)) transform->files.left_out = std::move(why);
}

}  // namespace lowtide::replay
