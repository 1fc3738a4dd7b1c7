#include "lowtide/scenarios/run/assembly.h"

#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {

Assembly::Assembly(const Scenario& scenario, bool tap_reads) {
  Pipeline pipeline;
  std::map<std::string, Stream> streams;
  const auto stream_at = [&streams](const Port& port) {
    return streams.at(port.transform).output(port.output);
  };
  for (const Transform& transform : scenario.pipeline) {
    Site site{pipeline, transform.name, pipeline.root(), {}, outside_};
    for (const Port& port : transform.inputs) {
      site.input =
          &port == transform.inputs.data() ? stream_at(port) : site.input.with(stream_at(port));
    }
    if (transform.side) site.sides.push_back(stream_at(*transform.side));
    site.expected = scenario.expect.records.contains(transform.name);

    const KindEntry& entry = entry_of(transform.kind);
    streams.emplace(transform.name, entry.attach(transform.kind, site));
    const StageId last = pipeline.graph().size() - 1;
    const auto* expand = std::get_if<kind::Expand>(&transform.kind);
    if (expand != nullptr ? !expand->bounded
                          : entry.source && !pipeline.graph().stage(last).info.bounded) {
      drainable_.insert(transform.name);
    }
    if (std::holds_alternative<kind::Sink>(transform.kind)) publishers_[last] = transform.name;
  }
  // The taps come last, so that the other stages have the same numbers with and without them.
  for (const std::string& name : tap_reads ? drainable_ : std::set<std::string>{}) {
    streams.at(name).sink("(read by " + name + ")");
    publishers_[pipeline.graph().size() - 1] = name;
  }
  graph_ = pipeline.graph();
}

StageId Assembly::publisher(const std::string& sink) const {
  return std::ranges::find(publishers_, sink, &decltype(publishers_)::value_type::second)->first;
}

RecordsByName Assembly::sort_out(std::vector<event::Published> published) const {
  RecordsByName records;
  std::map<StageId, std::vector<Record>*> lists;
  for (const auto& [stage, name] : publishers_) lists[stage] = &records[name];
  if (lists.size() == 1) lists.begin()->second->reserve(published.size());
  for (event::Published& one : published) lists.at(one.stage)->push_back(std::move(one.record));
  return records;
}

}  // namespace lowtide::scenarios
