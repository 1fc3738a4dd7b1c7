// map: one of a few fixed functions of the value.
#include "lowtide/scenarios/transforms/table.h"
#include "lowtide/scenarios/transforms/values.h"

namespace lowtide::scenarios {
namespace {

Bytes mapped_value(const kind::Map& map, const Record& record) {
  using Op = kind::Map::Op;
  switch (map.op) {
    case Op::kAdd:
      return std::to_string(wrapping_sum(to_number(record.value), map.by));
    case Op::kMultiply:
      return std::to_string(wrapping_product(to_number(record.value), map.by));
    case Op::kModulo:
      return std::to_string(modulo(to_number(record.value), map.by));
    case Op::kLength:
      return std::to_string(record.value.size());
    case Op::kAppend:
      return record.value + map.text;
    case Op::kSet:
      return map.text;
    case Op::kSwap:
      return record.key;
    case Op::kIdentity:
      break;
  }
  return record.value;
}

void describe_map(yaml::Fields& fields, kind::Map& map) {
  using Op = kind::Map::Op;
  fields.optional("op", map.op,
                  yaml::one_of<Op>({"identity", "add", "multiply", "modulo", "length", "append",
                                    "set", "swap"}));
  const bool arithmetic = map.op == Op::kAdd || map.op == Op::kMultiply || map.op == Op::kModulo;
  fields.only_if(arithmetic, "by", map.by, yaml::integer(), "add, multiply or modulo");
  fields.only_if(map.op == Op::kAppend || map.op == Op::kSet, "text", map.text, yaml::text(),
                 "append or set");
  fields.check(map.op != Op::kModulo || map.by > 0, "a modulo must be by a positive number");
}

Stream attach_map(const kind::Map& map, const Site& site) {
  return site.input.par_do(site.name, [map](const Record& record, Context& out) {
    out.emit(map.op == kind::Map::Op::kSwap ? record.value : record.key, mapped_value(map, record));
  });
}

}  // namespace

KindEntry map_entry() { return kind_entry({.name = "map"}, attach_map, describe_map); }

}  // namespace lowtide::scenarios
