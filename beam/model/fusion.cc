#include "lowtide/beam/model/fusion.h"

#include "lowtide/engine/windowing/lifting.h"

namespace lowtide::beam {
namespace {

constexpr ChoiceSite kFusionBreakSite("fusion-break");
constexpr ChoiceSite kSpreadCreateSite("spread-create");

enum Lifting : std::uint8_t { kUnlifted, kEachElement, kEachBundle };

StageKind stage_kind(Role head) {
  if (head == Role::kTestStream || head == Role::kSplittable) return StageKind::kSplittable;
  return head == Role::kStateful ? StageKind::kStateful : StageKind::kStateless;
}

bool has_engine_half(const Step& step) {
  return step.role == Role::kGroup || step.role == Role::kTopicRead;
}

class Fuser {
 public:
  Fuser(const Pipeline& pipeline, const FusionOptions& options)
      : pipeline_(pipeline), options_(options) {}

  std::vector<FusedStage> take() { return std::move(stages_); }

  void add(const Combine& combine) {
    const Lifting lifting = choose_lifting(combine);
    if (lifting == kUnlifted) {
      for (const Step& step : combine.unlifted) add(step);
      return;
    }
    add(lifting == kEachBundle ? combine.precombine : combine.to_accumulators);
    add(combine.group);
    add(combine.merge);
  }

  void add(const Step& step) {
    const bool joins = joins_its_input(step);
    StageId id = joins ? sources_.at(step.inputs.at(0)).stage : open(step);
    if (has_engine_half(step)) {
      stages_[id].kind =
          step.role == Role::kGroup ? FusedStage::Kind::kGrouping : FusedStage::Kind::kReader;
      id = push({.head = &step, .inputs = {{id}}, .coding = stages_[id].coding});
    }
    if (joins || step.is_operation()) stages_[id].operations.push_back(&step);

    Source source{id};
    if (step.role == Role::kGroup) {
      source.pane_reader = id;
    } else if (step.inputs.size() == 1 && !step.assigns_windows) {
      source.pane_reader = sources_.at(step.inputs[0]).pane_reader;
    }
    for (const CollectionId& output : step.outputs) sources_[output] = source;
  }

 private:
  struct Source {
    StageId stage = 0;
    std::optional<StageId> pane_reader{};  ///< See View.
  };

  std::uint32_t choose(const ChoiceSite& site, const Step& step, std::uint32_t options) const {
    return options_.choose(site, transform_key(step.label), options);
  }

  Lifting choose_lifting(const Combine& combine) const {
    const Windowing& windowing = pipeline_.collection(combine.precombine.inputs.at(0)).windowing;
    const bool allowed =
        may_precombine(strategy_of(windowing, /*as_asked=*/false), /*keeps_timestamps=*/false);
    const Lifting most = allowed ? kEachBundle : kEachElement;
    if (options_.always_lift) return most;
    return static_cast<Lifting>(choose(kLiftingSite, combine.group, most + 1U));
  }

  bool joins_its_input(const Step& step) const {
    // A stage's input survives a failure. Where a reshuffle's does not, it must head no stage.
    const bool unstable_shuffle =
        step.role == Role::kReshuffle && !step.optional && options_.profile.rolls_back;
    if (step.role != Role::kPlain && !unstable_shuffle) return false;
    if (!step.side_inputs.empty() || step.stable_input) return false;
    return step.attached || choose(kFusionBreakSite, step, 2) == 0;
  }

  StageId open(const Step& step) {
    // The inputs of a Flatten are all written with the coder of its output.
    const bool coded_as_output = step.inputs.empty() || step.role == Role::kFlatten;
    FusedStage stage{.head = &step,
                     .coding = {coded_as_output ? step.outputs.at(0) : step.inputs[0],
                                step.role == Role::kGroup || step.role == Role::kStateful}};
    for (const CollectionId& input : step.inputs) stage.inputs.push_back(tap(input, stage.coding));
    for (const SideInputSpec& side : step.side_inputs) {
      stage.side_inputs.push_back(view(step, side));
    }
    if (step.role == Role::kReshuffle || step.role == Role::kSplittable) {
      stage.spread = !step.optional || choose(kSpreadCreateSite, step, 2) != 0;
    }
    return push(std::move(stage));
  }

  View view(const Step& reader, const SideInputSpec& side) {
    View view(pipeline_.collection(side.collection), side.singleton,
              sources_.at(side.collection).pane_reader, options_.revision_1);
    view.from = tap(side.collection, {side.collection});
    if (view.has_firings()) {
      view.from = {push({.kind = FusedStage::Kind::kView,
                         .head = &reader,
                         .inputs = {view.from},
                         .coding = {side.collection},
                         .side_inputs = {view}})};
    }
    return view;
  }

  Collection tap(const CollectionId& collection, const Coding& coding) {
    const StageId maker = sources_.at(collection).stage;
    std::vector<StageOutput>& outputs = stages_[maker].outputs;
    outputs.push_back({collection, coding});
    return {maker, static_cast<std::uint32_t>(outputs.size() - 1)};
  }

  StageId push(FusedStage stage) {
    stages_.push_back(std::move(stage));
    return static_cast<StageId>(stages_.size() - 1);
  }

  const Pipeline& pipeline_;
  const FusionOptions& options_;
  std::vector<FusedStage> stages_;
  std::map<CollectionId, Source> sources_;
};

}  // namespace

const CollectionId& FusedStage::entry() const {
  if (kind == Kind::kView) return coding.collection;
  return head->is_operation() ? head->inputs.at(0) : head->outputs.at(0);
}

std::string FusedStage::label() const {
  if (stage_kind(head->role) != StageKind::kStateless) return head->label;
  for (const Step* step : operations) {
    if (!step->assertion.empty()) return step->assertion;
  }
  return operations.empty() ? head->label : operations.front()->label;
}

StageInfo FusedStage::info(const Pipeline& pipeline) const {
  StageInfo info{.label = label(),
                 .kind = kind == Kind::kCode ? stage_kind(head->role) : StageKind::kGrouping,
                 .scripted = head->role == Role::kTestStream};
  if (kind == Kind::kReader) info.kind = StageKind::kSplittable;
  if (!has_engine_half(*head)) info.members.push_back(head->label);
  for (const Step* step : operations) {
    if (std::ranges::count(info.members, step->label) == 0) info.members.push_back(step->label);
    info.assertion = info.assertion || !step->assertion.empty();
  }
  info.choice_key = transform_key(info.members.empty() ? info.label : info.members.front());
  if (info.members == std::vector{info.label}) info.members.clear();

  const bool passes_entry_on = kind == Kind::kView || head->outputs.empty();
  const CollectionSpec& made = pipeline.collection(passes_entry_on ? entry() : head->outputs[0]);
  info.bounded = made.bounded;
  info.global_window = made.windowing.global;
  return info;
}

std::vector<FusedStage> fuse(const Pipeline& pipeline, const FusionOptions& options) {
  Fuser fuser(pipeline, options);
  for (const Pipeline::Transform& transform : pipeline.transforms()) {
    std::visit([&fuser](const auto& each) { fuser.add(each); }, transform);
  }
  return fuser.take();
}

}  // namespace lowtide::beam
