// key-by: gives each record a key.
#include "lowtide/scenarios/transforms/table.h"
#include "lowtide/scenarios/transforms/values.h"

namespace lowtide::scenarios {
namespace {

Bytes key_for(const kind::KeyBy& key_by, const Bytes& value) {
  if (key_by.constant) return *key_by.constant;
  return key_by.modulo ? std::to_string(modulo(to_number(value), *key_by.modulo)) : value;
}

void describe_key_by(yaml::Fields& fields, kind::KeyBy& key_by) {
  fields.optional("modulo", key_by.modulo, yaml::integer(1));
  fields.optional("constant", key_by.constant, yaml::text());
  fields.check(!key_by.modulo || !key_by.constant, "give 'modulo' or 'constant', not both");
}

Stream attach_key_by(const kind::KeyBy& key_by, const Site& site) {
  return site.input.par_do(site.name, [key_by](const Record& record, Context& out) {
    out.emit(key_for(key_by, record.value), record.value);
  });
}

}  // namespace

KindEntry key_by_entry() { return kind_entry({.name = "key-by"}, attach_key_by, describe_key_by); }

}  // namespace lowtide::scenarios
