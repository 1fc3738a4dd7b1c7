// The parts of a recording as plain bytes: to pass between processes, and to compare.
#pragma once

#include <string_view>

#include "lowtide/replay/format/entry.h"

namespace lowtide::replay {

Bytes encode(const RunSpec& spec);
Bytes encode(const Outcome& outcome);
/// Both throw InputError.
RunSpec decode_run_spec(std::string_view bytes);
Outcome decode_outcome(std::string_view bytes);

/// Whether the two agree in every recorded field, stamps aside.
bool same_body(const Entry& a, const Entry& b);

}  // namespace lowtide::replay
