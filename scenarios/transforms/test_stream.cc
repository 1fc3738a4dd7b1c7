// test-stream: records, watermarks and processing time, exactly as scripted.
#include "lowtide/scenarios/transforms/table.h"
#include "lowtide/scenarios/transforms/values.h"

namespace lowtide::scenarios {
namespace {

void describe_turn(yaml::Fields& fields, kind::TestStream::Turn& turn) {
  fields.optional("wait", turn.wait_us, yaml::duration_us());
  fields.optional("add", turn.add, elements_form());
  fields.optional("watermark", turn.watermark, yaml::timestamp());
}

void describe_test_stream(yaml::Fields& fields, kind::TestStream& stream) {
  fields.required("script", stream.script,
                  yaml::list_of(yaml::object<kind::TestStream::Turn>(describe_turn)));
  Timestamp watermark = kMinusInfinity;
  for (const kind::TestStream::Turn& turn : stream.script) {
    fields.check(turn.watermark == kMinusInfinity || turn.watermark >= watermark,
                 "the script's watermark goes back");
    watermark = std::max(watermark, turn.watermark);
  }
}

Stream attach_test_stream(const kind::TestStream& stream, const Site& site) {
  std::vector<StreamTurn> script;
  for (const kind::TestStream::Turn& turn : stream.script) {
    script.push_back({turn.wait_us, records_of(turn.add), turn.watermark});
  }
  return site.pipeline.test_stream(site.name, std::move(script));
}

}  // namespace

KindEntry test_stream_entry() {
  return kind_entry({.name = "test-stream", .source = true}, attach_test_stream,
                    describe_test_stream);
}

}  // namespace lowtide::scenarios
