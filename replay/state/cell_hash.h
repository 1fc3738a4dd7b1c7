// A short stand-in for the name of a timer, a cell of state or a window.
#pragma once

#include <string_view>

#include "lowtide/engine/events/events.h"

namespace lowtide::replay {

/// Compare it only for equality: its value may differ between builds.
std::uint64_t cell_hash(Place place, std::string_view key, const Window& window,
                        std::string_view name);

}  // namespace lowtide::replay
