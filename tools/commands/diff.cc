// `lowtide diff`: where two recorded runs part, and the watermarks that end up different.
#include "lowtide/replay/diff/diff.h"

#include <fmt/core.h>

#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

constexpr std::size_t kMostWatermarksShown = 12;

std::string parting_text(const replay::Parting& parting) {
  return fmt::format("A: {}\nB: {}{}", parting.lines[0], parting.lines[1],
                     parting.lines[0] == parting.lines[1] ? " (with other details)" : "");
}

Json parting_json(const std::optional<replay::Parting>& parting) {
  if (!parting) return {};
  const auto side = [&](std::size_t i) {
    return Json::object().set("step", parting->steps.at(i)).set("text", parting->lines.at(i));
  };
  return Json::object().set("a", side(0)).set("b", side(1));
}

std::string watermark_end_text(const std::optional<replay::WatermarkEnd>& end) {
  if (!end) return "has no such stage";
  return fmt::format("at {} since step {}", replay::format_timestamp(end->value), end->since);
}

Json watermark_end_json(const std::optional<replay::WatermarkEnd>& end) {
  if (!end) return {};
  return Json::object().set("value_ms", end->value).set("since_step", end->since);
}

std::string watermark_lines(const replay::Difference& difference) {
  std::string lines;
  const std::size_t shown = std::min(difference.watermarks.size(), kMostWatermarksShown);
  for (const auto& mark : std::span(difference.watermarks).first(shown)) {
    lines +=
        fmt::format("{}{} {}: A {}, B {}\n", mark.job > 1 ? fmt::format("job {}, ", mark.job) : "",
                    replay::printable(mark.transform, 200), replay::name_of(mark.edge),
                    watermark_end_text(mark.ends[0]), watermark_end_text(mark.ends[1]));
  }
  if (shown < difference.watermarks.size()) {
    lines += fmt::format("and {} more, which --json lists\n", difference.watermarks.size() - shown);
  }
  if (shown == 0) lines += "all end at the same values\n";
  if (difference.other_paths > 0) {
    lines += fmt::format("{} took other moves to the same value\n", difference.other_paths);
  }
  lines.pop_back();
  return lines;
}

Json watermarks_json(const replay::Difference& difference) {
  Json list = Json::array();
  for (const replay::WatermarkDifference& mark : difference.watermarks) {
    list.push(Json::object()
                  .set("job", mark.job)
                  .set("transform", mark.transform)
                  .set("edge", replay::name_of(mark.edge))
                  .set("a", watermark_end_json(mark.ends[0]))
                  .set("b", watermark_end_json(mark.ends[1])));
  }
  return list;
}

std::string side_text(const std::string& path, const replay::RecordingReader& recording) {
  const std::optional<replay::Outcome>& outcome = recording.outcome();
  if (!outcome) return fmt::format("{}: stops short at step {}", path, recording.last_stamp().step);
  std::string text =
      fmt::format("{}: {} after {} steps", path, replay::name_of(outcome->verdict), outcome->steps);
  if (outcome->blame.empty()) return text;
  return fmt::format("{} ({}: {})", text, outcome->blame[0].transform, outcome->blame[0].cause);
}

Json side_json(const replay::RecordingReader& recording) {
  return recording.outcome() ? outcome_json(*recording.outcome())
                             : verdictless_json()
                                   .set("verdict", "inconclusive")
                                   .set("seed", recording.spec().plan.seed);
}

class DiffCommand : public Subcommand {
 public:
  Help help() const override {
    return {"diff",
            "Show where two recorded runs part, and the watermarks that differ",
            {"lowtide diff hang.ltr hang.witness.ltr"}};
  }

  void declare(Syntax& syntax) override {
    syntax.argument("A", path_a_, "A recording");
    syntax.argument("B", path_b_, "Another");
  }

  ExitCode execute(Console& console, const Frontends& /*frontends*/) override {
    replay::RecordingReader a(path_a_);
    replay::RecordingReader b(path_b_);
    const replay::Difference difference = replay::diff(a, b);

    Text text;
    if (difference.first) {
      const auto [step_a, step_b] = difference.first->steps;
      text.add("different", Style::kWarning)
          .line(fmt::format(" from step {}", std::min(step_a, step_b)));
    } else {
      text.add("identical", Style::kGood).line(": every event and decision is the same");
    }
    text.field("A", side_text(path_a_, a)).field("B", side_text(path_b_, b));
    for (const std::string& line : difference.setup) text.field("setup", line);
    if (difference.first) describe_difference(text, *difference.first, difference);
    console.print(text);

    console.result(side_json(a)
                       .set("b", side_json(b))
                       .set("identical", !difference.first)
                       .set("setup", Json::array_of(difference.setup))
                       .set("first", parting_json(difference.first))
                       .set("divergence", parting_json(difference.meaningful))
                       .set("watermarks", watermarks_json(difference)));
    return difference.first ? ExitCode::kDiverged : ExitCode::kOk;
  }

 private:
  static void describe_difference(Text& text, const replay::Parting& first,
                                  const replay::Difference& difference) {
    const std::optional<replay::Parting>& meaningful = difference.meaningful;
    if (!meaningful || meaningful->lines != first.lines) text.field("first", parting_text(first));
    text.field("matters", meaningful ? parting_text(*meaningful)
                                     : "nothing: the same faults, commits, watermarks and results, "
                                       "in the same order");
    text.field("watermarks", watermark_lines(difference));
  }

  std::string path_a_;
  std::string path_b_;
};

}  // namespace

std::unique_ptr<Subcommand> diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace lowtide::tools
