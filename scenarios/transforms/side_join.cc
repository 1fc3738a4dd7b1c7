// side-join: each record with what a side input has for its window.
#include "lowtide/scenarios/transforms/table.h"
#include "lowtide/scenarios/transforms/values.h"

namespace lowtide::scenarios {
namespace {

void describe_side_join(yaml::Fields& fields, kind::SideJoin& join) {
  fields.optional("by-key", join.by_key, yaml::flag());
}

Stream attach_side_join(const kind::SideJoin& join, const Site& site) {
  const auto append_side = [join](const Record& record, Context& out) {
    std::vector<Record> side = out.side();
    if (join.by_key) {
      std::erase_if(side, [&record](const Record& other) { return other.key != record.key; });
    }
    out.emit(record.key, record.value + ":" + joined_values(side));
  };
  return site.input.par_do(site.name, append_side, site.sides);
}

}  // namespace

KindEntry side_join_entry() {
  return kind_entry({.name = "side-join", .side = Side::kRequired}, attach_side_join,
                    describe_side_join);
}

}  // namespace lowtide::scenarios
