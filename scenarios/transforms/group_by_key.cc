// group-by-key: each pane as text that does not depend on the order of its values.
#include "lowtide/scenarios/transforms/table.h"
#include "lowtide/scenarios/transforms/values.h"

namespace lowtide::scenarios {
namespace {

Stream attach_group_by_key(const kind::GroupByKey& /*kind*/, const Site& site) {
  return site.input.group_by_key(site.name).par_do(
      site.name + "/join", [](const Record& group, Context& out) {
        out.emit(group.key, joined(split_values(group.value)));
      });
}

}  // namespace

KindEntry group_by_key_entry() { return kind_entry({.name = "group-by-key"}, attach_group_by_key); }

}  // namespace lowtide::scenarios
