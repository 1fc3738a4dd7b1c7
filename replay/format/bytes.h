// The parts of a recording as plain bytes: to pass between processes, and to compare.
#pragma once

#include <string_view>

#include "lowtide/replay/format/entry.h"

namespace lowtide::replay {

struct Results;

Bytes encode(const RunSpec& spec);
Bytes encode(const Outcome& outcome);
Bytes encode(const Results& results);
/// These throw InputError.
Results decode_results(std::string_view bytes);
RunSpec decode_run_spec(std::string_view bytes);
Outcome decode_outcome(std::string_view bytes);

/// Whether the two agree in every recorded field, stamps aside.
bool same_body(const Entry& a, const Entry& b);
inline bool same_entry(const Entry& a, const Entry& b) {
  return a.stamp.step == b.stamp.step && a.stamp.elapsed_us == b.stamp.elapsed_us &&
         a.stamp.node == b.stamp.node && same_body(a, b);
}

}  // namespace lowtide::replay
