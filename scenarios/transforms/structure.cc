// The kinds that have no parameters and are one call of the builder.
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

Stream attach_impulse(const kind::Impulse& /*kind*/, const Site& site) {
  return site.pipeline.impulse(site.name);
}

Stream attach_flatten(const kind::Flatten& /*kind*/, const Site& site) {
  return site.input.flatten(site.name);
}

Stream attach_reshuffle(const kind::Reshuffle& /*kind*/, const Site& site) {
  return site.input.reshuffle(site.name);
}

}  // namespace

KindEntry impulse_entry() {
  return kind_entry({.name = "impulse", .source = true}, attach_impulse);
}

KindEntry flatten_entry() { return kind_entry({.name = "flatten"}, attach_flatten); }

KindEntry reshuffle_entry() { return kind_entry({.name = "reshuffle"}, attach_reshuffle); }

}  // namespace lowtide::scenarios
