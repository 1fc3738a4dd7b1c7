#include "lowtide/replay/compare/baseline.h"

namespace lowtide::replay {

Bytes take_baseline(RunSpec spec, const Runner& runner) {
  spec.plan = {.start_us = spec.plan.start_us, .revision = spec.plan.revision};
  spec.precombine = false;
  spec.strict = false;
  spec.baseline.clear();
  spec.keeps_results = true;
  const Outcome plain = runner(spec, nullptr);
  if (plain.verdict != Verdict::kWrong || spec.workers) return plain.results;
  spec.workers = 1;
  const Outcome alone = runner(spec, nullptr);
  return alone.verdict == Verdict::kOk ? alone.results : plain.results;
}

}  // namespace lowtide::replay
