// What a job that starts from storage already has: its state, watermarks and pending work.
#pragma once

#include "lowtide/engine/cluster/job.h"

namespace lowtide {

/// The events that would have opened all that `rows` hold, for analysis that missed the real ones.
/// `now_us` is what the clocks read.
std::vector<Event> inventory_of(const std::vector<Row>& rows, Micros now_us);

}  // namespace lowtide
