// timestamps: moves records later in event time. Earlier would put them behind the watermark.
#include "lowtide/scenarios/transforms/table.h"
#include "lowtide/scenarios/transforms/values.h"

namespace lowtide::scenarios {
namespace {

void describe_timestamps(yaml::Fields& fields, kind::Timestamps& timestamps) {
  fields.optional("unit", timestamps.unit_ms, yaml::duration_ms());
  fields.optional("shift", timestamps.shift_ms, yaml::signed_duration_ms());
}

Stream attach_timestamps(const kind::Timestamps& timestamps, const Site& site) {
  return site.input.par_do(site.name, [timestamps](Record record, Context& out) {
    const Timestamp base = timestamps.unit_ms
                               ? wrapping_product(to_number(record.value), *timestamps.unit_ms)
                               : record.timestamp;
    record.timestamp = std::max(record.timestamp, as_hold(shifted(base, timestamps.shift_ms)));
    out.emit(std::move(record));
  });
}

}  // namespace

KindEntry timestamps_entry() {
  return kind_entry({.name = "timestamps"}, attach_timestamps, describe_timestamps);
}

}  // namespace lowtide::scenarios
