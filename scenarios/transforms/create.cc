// create: the records that the scenario lists.
#include "lowtide/scenarios/transforms/table.h"
#include "lowtide/scenarios/transforms/values.h"

namespace lowtide::scenarios {
namespace {

void describe_create(yaml::Fields& fields, kind::Create& create) {
  fields.required("records", create.records, elements_form());
}

Stream attach_create(const kind::Create& create, const Site& site) {
  return site.pipeline.create(site.name, records_of(create.records));
}

}  // namespace

KindEntry create_entry() {
  return kind_entry({.name = "create", .source = true}, attach_create, describe_create);
}

}  // namespace lowtide::scenarios
