// One run, as the process that hosts the user's program sees it.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "lowtide/beam/host/program_input.h"
#include "lowtide/beam/model/abandoned_run.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/writer.h"
#include "lowtide/replay/process/run_channel.h"
#include "lowtide/replay/text/names.h"
#include "lowtide/scenarios/driver/pause.h"
#include "lowtide/scenarios/driver/simulation.h"
#include "lowtide/scenarios/feeds/feed_file.h"
#include "lowtide/scenarios/yaml/duration.h"
#include "lowtide/tools/library/run_of_seed.h"

namespace lowtide::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

class HostedRun {
 public:
  HostedRun(const replay::RunSpec& spec, const std::optional<std::string>& record,
            std::optional<int> trace_fd)
      : writer_(make_writer(record, trace_fd)), simulation_(spec, writer_.get()) {}

  scenarios::Simulation& simulation() { return simulation_; }

 private:
  static std::unique_ptr<replay::RecordingWriter> make_writer(
      const std::optional<std::string>& record, std::optional<int> trace_fd) {
    if (record) return std::make_unique<replay::RecordingWriter>(*record);
    if (!trace_fd) return nullptr;
    return std::make_unique<replay::RecordingWriter>(replay::ByteSink(
        [fd = *trace_fd](std::string_view bytes) { replay::write_fully(fd, bytes); }));
  }

  std::unique_ptr<replay::RecordingWriter> writer_;
  scenarios::Simulation simulation_;
};

void make_spec(replay::RunSpec* spec, std::uint64_t seed, bool faults, std::optional<bool> vary,
               Micros start_us, std::optional<std::uint32_t> workers,
               const std::optional<std::string>& drain_at, std::uint32_t revision) {
  replay::RunSpec plain{.input = {.kind = beam::kProgramKind, .hosted = true},
                        .plan = {.start_us = start_us, .revision = revision},
                        .workers = workers};
  if (drain_at) plain.drain = {sim::Moment::Unit::kTime, scenarios::parse_duration(*drain_at)};
  new (spec) replay::RunSpec(tools::run_of_seed(std::move(plain), seed, faults));
  spec->plan.draw_choices = vary.value_or(faults);
  spec->precombine = !spec->plan.draw_choices;
}

std::vector<std::string> objects_at_start(const replay::RunSpec& spec) {
  std::vector<std::string> urls;
  for (const services::Feed& feed : spec.input.feeds) {
    if (feed.name.find("://") == std::string::npos) continue;
    for (const services::Message& message : feed.messages) {
      if (message.at_us == 0) urls.push_back(message.key.value_or(""));
    }
  }
  return urls;
}

void bind_spec(nb::module_& module) {
  using replay::RunSpec;
  nb::class_<RunSpec>(module, "RunSpec")
      .def("__init__", &make_spec, "seed"_a = 0, "faults"_a = false, "vary"_a = nb::none(),
           "start_us"_a = 0, "workers"_a = nb::none(), "drain_at"_a = nb::none(),
           "revision"_a = sim::kLatestRevision)
      .def_static("decode",
                  [](const nb::bytes& bytes) {
                    return replay::decode_run_spec({bytes.c_str(), bytes.size()});
                  })
      .def("set_program",
           [](RunSpec& spec, const std::string& path, const std::vector<std::string>& arguments,
              const std::vector<std::string>& sources) {
             spec.input = beam::program_input(path, arguments, sources);
           })
      .def_prop_rw(
          "offline", [](const RunSpec& spec) { return spec.input.offline; },
          [](RunSpec& spec, bool offline) { spec.input.offline = offline; })
      .def_prop_rw(
          "allowed_hosts", [](const RunSpec& spec) { return spec.input.allowed_hosts; },
          [](RunSpec& spec, std::vector<std::string> hosts) {
            spec.input.allowed_hosts = std::move(hosts);
          })
      .def("set_feeds",
           [](RunSpec& spec, const std::vector<std::string>& words) {
             std::vector<scenarios::FeedSource> sources;
             for (const std::string& word : words)
               sources.push_back(scenarios::FeedSource::parse(word));
             scenarios::set_feeds(spec, sources);
           })
      .def_prop_ro("feed_names",
                   [](const RunSpec& spec) {
                     std::vector<std::string> names;
                     for (const services::Feed& feed : spec.input.feeds) names.push_back(feed.name);
                     return names;
                   })
      .def_prop_ro("fed_objects", &objects_at_start)
      .def_ro("pause_step", &RunSpec::pause_step)
      .def_prop_ro("seed", [](const RunSpec& spec) { return spec.plan.seed; })
      .def_prop_ro("data_seed",
                   [](const RunSpec& spec) {
                     return spec.plan.revision == 1 ? std::nullopt : std::optional(spec.data_seed);
                   })
      .def_prop_ro("start_us", [](const RunSpec& spec) { return spec.plan.start_us; });
}

void bind_outcome(nb::module_& module) {
  using replay::Outcome;
  nb::class_<replay::Blame>(module, "Blame")
      .def(nb::init<std::string, std::string, std::string, std::string, std::uint32_t>())
      .def_ro("file", &replay::Blame::file)
      .def_ro("line", &replay::Blame::line)
      .def_ro("transform", &replay::Blame::transform)
      .def_ro("cause", &replay::Blame::cause)
      .def_ro("detail", &replay::Blame::detail);
  nb::class_<Outcome>(module, "Outcome")
      .def("__init__",
           [](Outcome* outcome, std::string_view verdict, const replay::Blame& blame,
              std::vector<replay::Blame> warnings) {
             new (outcome)
                 Outcome(beam::abandoned_run(verdict_named(verdict), blame, std::move(warnings)));
           })
      .def("encode",
           [](const Outcome& outcome) {
             const Bytes bytes = replay::encode(outcome);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def_prop_ro("verdict", [](const Outcome& it) { return replay::name_of(it.verdict); })
      .def_prop_ro("state", [](const Outcome& it) { return replay::name_of(it.state); })
      .def_ro("digest", &Outcome::digest)
      .def_ro("steps", &Outcome::steps)
      .def_ro("blame", &Outcome::blame)
      .def_ro("warnings", &Outcome::warnings)
      .def_ro("evidence", &Outcome::evidence)
      .def_ro("notes", &Outcome::notes)
      .def_prop_ro("faults", [](const Outcome& outcome) {
        nb::dict counts;
        for (const auto& [kind, count] : outcome.faults) counts[kind.c_str()] = count;
        return counts;
      });
}

}  // namespace

void bind_run(nb::module_& module) {
  bind_spec(module);
  bind_outcome(module);
  // The process ends with its run, so the reference is never given back.
  module.def("on_pause", [](const nb::object& pause) {
    scenarios::on_pause = [call = pause.inc_ref()] { return nb::cast<replay::RunSpec>(call()); };
  });
  nb::class_<HostedRun>(module, "Run")
      .def(
          nb::init<const replay::RunSpec&, const std::optional<std::string>&, std::optional<int>>(),
          "spec"_a, "record"_a = nb::none(), "trace_fd"_a = nb::none())
      .def_prop_ro("simulation", &HostedRun::simulation)
      .def("outcome", [](HostedRun& run) { return run.simulation().outcome(); })
      .def("finish", [](HostedRun& run) { return run.simulation().finish(); });
}

}  // namespace lowtide::python
