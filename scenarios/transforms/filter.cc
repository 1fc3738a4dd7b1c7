// filter: parts records between two outputs.
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

bool passes(const kind::Filter& filter, const Bytes& value) {
  if (filter.multiple_of && to_number(value) % *filter.multiple_of != 0) return false;
  if (filter.below && to_number(value) >= *filter.below) return false;
  return !filter.contains || value.find(*filter.contains) != Bytes::npos;
}

void describe_filter(yaml::Fields& fields, kind::Filter& filter) {
  fields.optional("multiple-of", filter.multiple_of, yaml::integer(1));
  fields.optional("below", filter.below, yaml::integer());
  fields.optional("contains", filter.contains, yaml::text());
}

Stream attach_filter(const kind::Filter& filter, const Site& site) {
  return site.input.par_do(site.name, [filter](const Record& record, Context& out) {
    out.emit(record, passes(filter, record.value) ? 0 : 1);
  });
}

}  // namespace

KindEntry filter_entry() {
  return kind_entry({.name = "filter", .second_output = "rest"}, attach_filter, describe_filter);
}

}  // namespace lowtide::scenarios
