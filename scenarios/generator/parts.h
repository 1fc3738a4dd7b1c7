// The random parts from which the generator assembles a pipeline.
//
// Event times lie within about a minute of the epoch, and windows are a few seconds long, so that a
// handful of records is enough to fill several windows and to merge some.
#pragma once

#include "lowtide/scenarios/data/kinds.h"
#include "lowtide/sim/random.h"

namespace lowtide::scenarios::generated {

inline constexpr std::int64_t kMostSourceRecords = 24;

Kind bounded_source(sim::Random& random);
/// It claims to be unbounded. Unless `must_end`, only a drain may stop it.
kind::Sequence unbounded_source(sim::Random& random, bool must_end);
/// A file that turns read-only, or a log whose partitions each get a pill.
Kind conditional_source(sim::Random& random);
kind::TestStream scripted_source(sim::Random& random);
kind::TextFile text_source(sim::Random& random);

kind::Window windowing(sim::Random& random);
/// A map, filter, key-by or timestamps that takes numbers and gives numbers.
Kind arithmetic(sim::Random& random);
kind::Call call(sim::Random& random);
kind::Expand expand(sim::Random& random, bool may_be_unbounded);
kind::Buffer buffer(sim::Random& random);
kind::Ticker ticker(sim::Random& random);

}  // namespace lowtide::scenarios::generated
