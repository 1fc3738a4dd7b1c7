// call: a service outside the job that is slow, fails for a while, or never answers.
#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

void describe_call(yaml::Fields& fields, kind::Call& call) {
  fields.optional("value", call.on, yaml::text());
  fields.optional("takes", call.takes_us, yaml::duration_or_forever_us());
  fields.optional("failures", call.failures, yaml::integer(0));
  fields.optional("fails-for", call.fails_for_us, yaml::duration_or_forever_us());
}

Stream attach_call(const kind::Call& call, const Site& site) {
  return site.input.par_do(site.name, [call, name = site.name, outside = site.outside](
                                          const Record& record, Context& out) {
    if (!call.on || *call.on == record.value) {
      if (call.takes_us > 0) out.bundle().sleep(call.takes_us);
      const Outside::Calls calls = outside->call(name, out.bundle().now_us());
      if (calls.count <= call.failures || calls.since_first_us < call.fails_for_us) {
        throw UserError(name, "the call failed for '" + replay::printable(record.value) + "'");
      }
    }
    out.emit(record);
  });
}

}  // namespace

KindEntry call_entry() { return kind_entry({.name = "call"}, attach_call, describe_call); }

}  // namespace lowtide::scenarios
