#include "lowtide/scenarios/format/format.h"

#include <fmt/format.h>

#include <filesystem>

#include "lowtide/engine/cluster/job.h"
#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/defects/defects.h"
#include "lowtide/scenarios/format/plan_forms.h"
#include "lowtide/scenarios/format/wiring.h"
#include "lowtide/scenarios/transforms/table.h"
#include "lowtide/scenarios/yaml/parameters.h"

namespace lowtide::scenarios {
namespace yaml {
namespace {

constexpr std::size_t kMostTransforms = 10000;

Form<Port> port_form() {
  return {[](const Node& node, Port& port) {
            port = {node.as_text(), 0, node.line};
          },
          [](const Port& port) { return Node::of(port.transform); }, text().schema};
}

void describe_transform(Fields& fields, Transform& transform) {
  const KindEntry& entry = entry_of(transform.kind);
  transform.line = fields.line();
  fields.required("name", transform.name, text());
  fields.tag("kind", entry.name);
  if (!entry.source) fields.optional("input", transform.inputs, one_or_more(port_form()));
  if (entry.side != Side::kNone) fields.optional("side", transform.side, port_form());
  fields.check(entry.side != Side::kRequired || transform.side, "the key 'side' is missing");
  entry.describe(fields, transform.kind);
}

Form<std::vector<Transform>> pipeline_form() {
  Kinds<Transform> kinds{
      .blank = [](std::size_t index) { return Transform{.kind = kind_table().at(index).blank}; },
      .index_of = [](const Transform& transform) { return transform.kind.index(); },
      .describe = describe_transform};
  for (const KindEntry& entry : kind_table()) kinds.names.push_back(entry.name);
  const Form<std::vector<Transform>> list = list_of(one_kind_of(kinds));
  return {[list](const Node& node, std::vector<Transform>& pipeline) {
            if (node.as_list().empty()) node.refuse("it needs at least one transform");
            if (node.children.size() > kMostTransforms) {
              node.refuse(fmt::format("it is over the limit of {} transforms", kMostTransforms));
            }
            list.read(node, pipeline);
            connect(pipeline);
          },
          [list](std::vector<Transform> pipeline) {
            disconnect(pipeline);
            return list.write(pipeline);
          },
          list.schema};
}

/// The name of one of these transforms. They are empty where the pipeline itself is missing.
Form<std::string> name_form(const std::vector<Transform>& pipeline) {
  Form<std::string> form = text();
  form.read = [&pipeline](const Node& node, std::string& name) {
    if (!pipeline.empty()) name = transform_named(pipeline, node.as_text(), node.line).name;
  };
  return form;
}

Form<std::string> defect_form() {
  static const std::vector<std::string> names = defect_names();
  return word_among({names.begin(), names.end()});
}

void describe_cluster(Fields& fields, JobOptions& options) {
  fields.optional("workers", options.workers, integer32(1, kMostWorkers));
  fields.optional("spare-workers", options.spare_workers, integer32(0, kMostWorkers));
  fields.optional("shards", options.shards, integer32(1, kMostShards));
  fields.optional("queue", options.queue_records, integer32(1));
  fields.optional("silence", options.silence_us, duration_us());
  fields.check(
      simulated_workers(options) <= kMostWorkers,
      fmt::format("with the spare ones, it is over the limit of {} workers", kMostWorkers));
  fields.check(options.silence_us >= kMillisecond, "'silence' must be at least 1ms");
}

void describe_budget(Fields& fields, replay::Budget& budget) {
  fields.optional("steps", budget.steps, natural());
  fields.optional("time", budget.time_us, duration_or_forever_us());
}

void describe_expected_record(Fields& fields, ExpectedRecord& record) {
  fields.optional("key", record.key, text());
  fields.required("value", record.value, text());
  fields.optional("time", record.time, timestamp());
}

Form<std::map<std::string, std::vector<ExpectedRecord>>> records_form(
    const std::vector<Transform>& pipeline) {
  using BySink = std::map<std::string, std::vector<ExpectedRecord>>;
  const auto list =
      list_of(or_just("value", text().schema, object<ExpectedRecord>(describe_expected_record)));
  return {[list, &pipeline](const Node& node, BySink& by_sink) {
            if (pipeline.empty()) return;
            for (const Node& child : node.as_map()) {
              const Transform& sink = transform_named(pipeline, child.key, child.line);
              if (!std::holds_alternative<kind::Sink>(sink.kind)) child.refuse("it is not a sink");
              list.read(child, by_sink[child.key]);
            }
          },
          [list](const BySink& by_sink) {
            Node map{.shape = Node::Shape::kMap};
            for (const auto& [sink, records] : by_sink) map.add(sink, list.write(records));
            return map;
          },
          [list](Definitions& definitions) {
            return fmt::format(R"({{"type": "object", "additionalProperties": {}}})",
                               list.schema(definitions));
          }};
}

void describe_blame(Fields& fields, replay::Blame& blame) {
  fields.optional("transform", blame.transform, text());
  fields.optional("cause", blame.cause, text());
}

Form<Expectation> expectation_form(const std::vector<Transform>& pipeline) {
  return object<Expectation>([&pipeline](Fields& fields, Expectation& expect) {
    fields.optional(
        "verdict", expect.verdict,
        one_of<replay::Verdict>({"ok", "wrong", "hang", "inconclusive", "unsupported"}));
    fields.optional("state", expect.state,
                    one_of<JobState>({"running", "draining", "stopping", "done", "drained",
                                      "reached", "cancelled", "failed"}));
    fields.optional("blame", expect.blame, object<replay::Blame>(describe_blame));
    fields.optional("reference", expect.reference, flag());
    fields.optional("records", expect.records, records_form(pipeline));
  });
}

void describe_header(Fields& fields, Scenario& scenario) {
  std::optional<bool> absent;
  std::int64_t version = 1;
  fields.required("version", version, integer());
  fields.optional("description", scenario.description, text());
  // apply_parameters has read them.
  fields.optional("parameters", absent,
                  Form<bool>{[](const Node&, bool&) {}, flag().write,
                             [](Definitions&) { return R"({"type": "object"})"; }});
}

void describe_policies(Fields& fields, Scenario& scenario) {
  JobOptions& options = scenario.options;
  fields.optional("mode", options.mode, one_of<Mode>({"streaming", "batch"}));
  std::optional<EndTimers> end_timers;
  if (scenario.end_timers_given || options.end_timers != EndTimers::kWait) {
    end_timers = options.end_timers;
  }
  fields.optional("end-timers", end_timers, one_of<EndTimers>({"wait", "fire", "discard"}));
  scenario.end_timers_given = end_timers.has_value();
  options.end_timers = end_timers.value_or(EndTimers::kWait);
  fields.optional("retries", options.retries, one_of<RetryPolicy>({"four-attempts", "forever"}));
}

void describe_scenario(Fields& fields, Scenario& scenario) {
  describe_header(fields, scenario);
  fields.required("pipeline", scenario.pipeline, pipeline_form());
  fields.optional("cluster", scenario.options, object<JobOptions>(describe_cluster));
  describe_policies(fields, scenario);
  fields.optional("faults", scenario.plan, faults_form(simulated_workers(scenario.options)));
  fields.optional("schedule", scenario.plan, schedule_form());
  fields.optional("drain", scenario.drain, moment_form());
  fields.optional("cancel", scenario.cancel, moment_form());
  fields.optional("until", scenario.until, one_or_more(name_form(scenario.pipeline)));
  fields.optional("budget", scenario.budget, object<replay::Budget>(describe_budget));
  fields.optional("defect", scenario.defect, defect_form());
  fields.optional("expect", scenario.expect, expectation_form(scenario.pipeline));
}

/// Before all else, since a later version may have keys that this one does not know.
void check_version(const Node& root) {
  if (root.shape == Node::Shape::kNothing) throw Mistake{1, "the file holds no scenario"};
  const Node* version = root.find("version");
  if (version != nullptr && version->as_text() != "1") {
    version->refuse("this Lowtide reads version 1 of the format, not " + in_quotes(version->text));
  }
}

}  // namespace
}  // namespace yaml

Scenario read_scenario(const replay::Input& input) {
  const std::filesystem::path file = std::filesystem::path(input.directory) / input.path;
  const yaml::Folders folders{file.parent_path(), input.directory};
  try {
    yaml::Node root = yaml::parse(input.text);
    yaml::check_version(root);
    yaml::apply_parameters(root, input.arguments, folders);
    Scenario scenario;
    yaml::object<Scenario>(yaml::describe_scenario).read(root, scenario);
    return scenario;
  } catch (const yaml::Mistake& mistake) {
    throw InputError(fmt::format("{}:{}: {}", input.path, mistake.line, mistake.cause));
  }
}

std::string write_scenario(const Scenario& scenario) {
  return yaml::emit(yaml::object<Scenario>(yaml::describe_scenario).write(scenario));
}

std::string scenario_schema() {
  yaml::Definitions definitions;
  const std::string root = yaml::object<Scenario>(yaml::describe_scenario).schema(definitions);
  std::vector<std::string> named;
  for (const auto& [name, json] : definitions) {
    named.push_back(fmt::format(R"("{}": {})", name, json));
  }
  return fmt::format(R"({{"$schema": "https://json-schema.org/draft/2020-12/schema",)"
                     R"( "title": "Lowtide scenario, version 1", "$defs": {{{}}}, {})",
                     fmt::join(named, ","), root.substr(1));
}

}  // namespace lowtide::scenarios
