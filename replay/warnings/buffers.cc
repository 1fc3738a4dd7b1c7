#include "lowtide/replay/warnings/buffers.h"

#include <fmt/format.h>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/state/cell_hash.h"
#include "lowtide/replay/text/values.h"

namespace lowtide::replay {

void Buffers::change(const event::BufferChanged& changed) {
  Count& count = counts_[{changed.place.stage, changed.name}];
  const std::uint64_t cell = cell_hash(changed.place, changed.key, changed.window, changed.name);
  std::uint64_t& held = count.by_cell[cell];
  count.records -= held;
  held = (changed.reset ? 0 : held) + changed.added;
  count.records += held;
  if (held == 0) count.by_cell.erase(cell);
}

std::vector<Blame> Buffers::warnings(const RunState& state) const {
  std::vector<Blame> warnings;
  for (const auto& [where, count] : counts_) {
    const auto& [stage, name] = where;
    if (count.records == 0 || state.stage(stage).output.value < kPlusInfinity) continue;
    warnings.push_back(
        {state.stages()[stage].label, cause::kRecordsLeftBuffered,
         fmt::format("{} left {} in its state '{}', which it took in after its last output for "
                     "their key and window",
                     state.drain() ? "the drain" : "the end of its input",
                     format_count(count.records, "record"), printable(name))});
  }
  return warnings;
}

}  // namespace lowtide::replay
