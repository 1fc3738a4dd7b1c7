#include "lowtide/scenarios/run/sink_results.h"

#include <fmt/format.h>

#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/reference/reference.h"
#include "lowtide/scenarios/run/expectation.h"

namespace lowtide::scenarios {
namespace {

/// Why each sink may rightly differ. Only the plain run asks: the others get it from the baseline.
std::map<std::string, std::string> excuses_of(const Scenario& scenario, const Assembly& assembly) {
  std::map<std::string, std::string> excuses;
  RecordsByName unread;
  for (const std::string& source : assembly.drainable()) unread[source];
  for (const auto& [sink, result] : reference::evaluate(scenario, unread)) {
    excuses[sink] = result.panes ? "it may get many panes" : result.undetermined;
    if (depends_on_end_timers(scenario)) excuses[sink] = "timers at the end may or may not fire";
  }
  return excuses;
}

}  // namespace

replay::Dataflow dataflow_of(const Scenario& scenario, const replay::RunSpec& spec,
                             const Assembly& assembly) {
  replay::Dataflow flow;
  std::set<std::string> cut_short = assembly.drainable();
  for (const Transform& transform : scenario.pipeline) {
    const auto reads = [&](const Port& port) { return cut_short.contains(port.transform); };
    if (std::ranges::any_of(transform.inputs, reads) ||
        (transform.side && reads(*transform.side))) {
      cut_short.insert(transform.name);
    }
    flow.transforms.push_back(
        {.applied = {transform.name, spec.input.path, static_cast<std::uint32_t>(transform.line)}});
    if (!std::holds_alternative<kind::Sink>(transform.kind)) continue;
    flow.transforms.back().outputs = {static_cast<std::uint32_t>(flow.collections.size())};
    flow.transforms.back().reads_source = true;
    if (cut_short.contains(transform.name)) {
      flow.transforms.back().may_differ = "it reads a source that need not end";
    }
    flow.collections.push_back(assembly.publisher(transform.name));
  }
  if (!spec.keeps_results) return flow;
  std::map<std::string, std::string> excuses = excuses_of(scenario, assembly);
  for (replay::FlowTransform& transform : flow.transforms) {
    if (transform.may_differ.empty()) transform.may_differ = excuses[transform.applied.name];
  }
  return flow;
}

void add_sink_results(const RecordsByName& published, replay::ResultLog& log) {
  for (const replay::FlowTransform& sink : log.flows().back().transforms) {
    if (sink.outputs.empty()) continue;
    if (!sink.may_differ.empty()) log.leave_out(sink.outputs[0], sink.may_differ);
    if (!sink.may_differ.empty() || !log.wants(sink.outputs[0])) continue;
    for (const Record& record : published.at(sink.applied.name)) {
      log.add({sink.outputs[0], record.window, record.timestamp,
               record.key.empty() ? record.value : record.key + ": " + record.value});
    }
  }
}

}  // namespace lowtide::scenarios
