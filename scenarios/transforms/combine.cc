// combine: each pane as one number.
#include <array>

#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

void describe_combine(yaml::Fields& fields, kind::Combine& combine) {
  fields.required("op", combine.op,
                  yaml::one_of<kind::Combine::Op>({"sum", "count", "min", "max"}));
}

Stream attach_combine(const kind::Combine& combine, const Site& site) {
  constexpr std::array kCombiners = {sum, count, minimum, maximum};
  return site.input.combine(site.name, kCombiners.at(static_cast<std::size_t>(combine.op))());
}

}  // namespace

KindEntry combine_entry() {
  return kind_entry({.name = "combine"}, attach_combine, describe_combine);
}

}  // namespace lowtide::scenarios
