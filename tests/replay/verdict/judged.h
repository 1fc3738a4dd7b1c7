// Small jobs on the real engine, and what the judge makes of them.
#pragma once

#include "engine/cluster/harness.h"
#include "lowtide/replay/text/names.h"

namespace lowtide::replay {

using harness::stage;

inline Outcome outcome_of(const std::vector<Stage>& stages, const RunSpec& spec = {}) {
  scenarios::Simulation simulation(spec, nullptr);
  simulation.start(harness::graph_of(stages), {.workers = 1});
  simulation.run();
  return simulation.finish();
}

/// Such as "hang livelock: Poll stalled-source-watermark".
inline std::string judged(const std::vector<Stage>& stages, const RunSpec& spec = {}) {
  const Outcome outcome = outcome_of(stages, spec);
  std::string text(name_of(outcome.verdict));
  if (outcome.grade != Grade::kNone) text += " " + std::string(name_of(outcome.grade));
  if (outcome.blame.empty()) return text;
  return text + ": " + outcome.blame[0].transform + " " + outcome.blame[0].cause;
}

/// A source whose every bundle gives the residual of its round, until there is none.
inline Stage polling(bool bounded,
                     const std::function<std::optional<Residual>(Bundle&, int round)>& poll) {
  Stage source =
      stage("Poll", StageKind::kSplittable, {}, [poll, round = 0](Bundle& bundle) mutable {
        if (std::optional<Residual> rest = poll(bundle, round++)) bundle.defer(std::move(*rest));
      });
  source.info.bounded = bounded;
  return source;
}

inline Residual nothing_yet() { return {.delay_us = kSecond, .progress = {.bounded = false}}; }

inline Stage claiming(bool bounded, double positions) {
  return polling(bounded, [=](Bundle&, int round) -> std::optional<Residual> {
    if (round == positions) return {};
    return Residual{.watermark = round,
                    .delay_us = kSecond,
                    .progress = {"", true, bounded, positions < 0 ? -1 : positions - round}};
  });
}

inline Stage assertion_on(StageId input) {
  Stage check = harness::pass("Check", input);
  check.info.assertion = true;
  return check;
}

/// Sets a timer for its one record, and again at each firing for which `again` says so.
inline std::vector<Stage> ticking(const Timer& first,
                                  const std::function<bool(Bundle&, Timer&)>& again) {
  return {harness::numbers(1, 1), stage("Tick", StageKind::kStateful, {{0}}, [=](Bundle& bundle) {
            Timer timer = first;
            timer.cell.key = "0";
            if (!bundle.records().empty()) bundle.set_timer(timer);
            while (std::optional<Timer> fired = bundle.next_timer()) {
              if (again(bundle, *fired)) bundle.set_timer(*fired);
            }
          })};
}

}  // namespace lowtide::replay
