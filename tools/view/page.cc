// The run goes into the page as JSON, and the page's script shows its strings only as text.
#include "lowtide/tools/view/page.h"

#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/folding.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

/// Texts and stage snapshots recur from frame to frame, so frames name them by number.
class PageTables {
 public:
  std::size_t text(const std::string& text) {
    const auto [entry, added] = text_numbers_.try_emplace(text, text_numbers_.size());
    if (added) texts.push(text);
    return entry->second;
  }

  std::size_t snapshot(const StageSnapshot& stage) {
    const auto [entry, added] = snapshot_numbers_.try_emplace(&stage, snapshot_numbers_.size());
    if (added) snapshots.push(snapshot_json(stage));
    return entry->second;
  }

  Json texts = Json::array();
  Json snapshots = Json::array();

 private:
  std::size_t time(Timestamp timestamp) { return text(replay::format_timestamp(timestamp)); }

  /// page/main.js names the fields of these lists.
  Json snapshot_json(const StageSnapshot& stage) {
    Json holds = Json::array();
    for (const ShownHold& hold : stage.holds) {
      holds.push(Json::array_of(std::initializer_list<Json>{
          time(hold.hold), hold.binding, text(hold.owner), text(hold.place), hold.since}));
    }
    return Json::array_of(std::initializer_list<Json>{stage.input, stage.output, time(stage.input),
                                                      time(stage.output), stage.pending, stage.more,
                                                      text(stage.trouble), std::move(holds)});
  }

  std::map<std::string, std::size_t> text_numbers_;
  std::map<const StageSnapshot*, std::size_t> snapshot_numbers_;
};

Json frame_json(const ViewFrame& frame, PageTables& tables) {
  Json happened = Json::array();
  for (const std::string& line : frame.happened) happened.push(tables.text(line));
  Json stages = Json::array();
  for (const auto& stage : frame.stages) stages.push(tables.snapshot(*stage));
  return Json::array_of(std::initializer_list<Json>{
      frame.stamp.step, frame.stamp.elapsed_us, replay::describe(frame.stamp), frame.job,
      tables.text(std::string(replay::name_of(frame.state))), std::move(happened),
      std::move(stages)});
}

Json transforms_json(const std::vector<replay::UserTransform>& transforms) {
  Json list = Json::array();
  for (const replay::UserTransform& transform : transforms) {
    list.push(
        with_place(Json::object().set("name", transform.name), transform.file, transform.line));
  }
  return list;
}

Json job_json(const event::JobPlanned& job, const std::vector<replay::UserTransform>& transforms) {
  Json folds = Json::array();
  for (const Fold& fold : fold_stages(job.stages, transforms)) {
    folds.push(Json::object()
                   .set("label", fold.owner.name)
                   .set("steps", Json::array_of(fold.stages))
                   .set("transforms", transforms_json(fold.transforms)));
  }
  Json stages = Json::array();
  for (const StageInfo& stage : job.stages) {
    stages.push(Json::object()
                    .set("label", stage.label)
                    .set("members", Json::array_of(stage.members))
                    .set("holders", transforms_json(user_transforms_in({stage}, transforms)))
                    .set("kind", replay::name_of(stage.kind))
                    .set("inputs", Json::array_of(stage.inputs))
                    .set("sides", Json::array_of(stage.side_inputs)));
  }
  return Json::object()
      .set("stages", std::move(stages))
      .set("folds", std::move(folds))
      .set("workers", job.options.workers)
      .set("mode", replay::name_of(job.options.mode));
}

Json marks_json(const Timeline& timeline) {
  Json marks = Json::array();
  for (const auto* list : {&timeline.faults().items(), &timeline.milestones()}) {
    for (const ViewMark& mark : *list) {
      marks.push(Json::object()
                     .set("step", mark.stamp.step)
                     .set("us", mark.stamp.elapsed_us)
                     .set("kind", mark.kind)
                     .set("text", mark.text));
    }
  }
  return marks;
}

Json verdict_json(const std::optional<replay::Outcome>& outcome) {
  if (!outcome) return {};
  return Json::object()
      .set("verdict", replay::name_of(outcome->verdict))
      .set("grade", outcome->grade == replay::Grade::kNone ? "" : replay::name_of(outcome->grade))
      .set("digest", digest_text(outcome->digest))
      .set("evidence", Json::array_of(outcome->evidence))
      .set("runner", Json::array_of(runner_actions(*outcome)))
      .set("blame", blame_json(outcome->blame))
      .set("warnings", blame_json(unblamed_warnings(*outcome)));
}

/// Without a "<", nothing in a script element can end it or open a comment.
void append_script_safe(std::string_view json, std::string& page) {
  for (const char c : json) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
}

}  // namespace

std::string timeline_page(const Timeline& timeline, const replay::RunSpec& spec,
                          const std::optional<replay::Outcome>& outcome) {
  PageTables tables;
  Json frames = Json::array();
  for (const ViewFrame& frame : timeline.frames()) frames.push(frame_json(frame, tables));
  Json jobs = Json::array();
  const auto transforms = outcome ? outcome->transforms : std::vector<replay::UserTransform>();
  for (const event::JobPlanned& job : timeline.jobs()) jobs.push(job_json(job, transforms));
  Json run = Json::object();
  run.set("input", spec.input.path)
      .set("seed", std::to_string(spec.plan.seed))
      .set("outcome", verdict_json(outcome))
      .set("sampled", timeline.sampled())
      .set("faults", timeline.faults().offered())
      .set("marks", marks_json(timeline))
      .set("jobs", std::move(jobs))
      .set("frames", std::move(frames))
      .set("snapshots", std::move(tables.snapshots))
      .set("texts", std::move(tables.texts));

  constexpr std::string_view kSlot = "{{run}}";
  const std::string_view blank = page_template();
  const std::size_t slot = blank.find(kSlot);
  std::string page(blank.substr(0, slot));
  append_script_safe(run.dump(), page);
  return page.append(blank.substr(slot + kSlot.size()));
}

}  // namespace lowtide::tools
