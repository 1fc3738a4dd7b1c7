// A job of the model, as Python plans and runs it.
#include "lowtide/beam/model/job.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "bindings.h"
#include "engine_values.h"
#include "lowtide/replay/text/names.h"
#include "python_adapter.h"

namespace lowtide::python {
namespace {

/// See `FusedStage` in the module's stub.
nb::object describe_stage(const beam::Job& job, StageId id) {
  const beam::FusedStage& stage = job.stages().at(id);
  const auto coding = [](const beam::Coding& it) {
    return nb::make_tuple(it.collection, it.keyed);
  };
  nb::list operations;
  for (const beam::Step* step : stage.operations) operations.append(step->id);
  nb::list outputs;
  for (const beam::StageOutput& output : stage.outputs) {
    outputs.append(nb::make_tuple(output.collection, coding(output.coding)));
  }
  return nb::make_tuple(stage.head->id, stage.label(), stage.entry(), coding(stage.coding),
                        operations, outputs);
}

/// See `UserCollection` in the module's stub.
nb::dict describe_collections(const beam::Job& job) {
  nb::dict described;
  for (const auto& [id, it] : job.user_collections()) {
    described[nb::cast(id)] = nb::make_tuple(it.number, it.is_result, it.before_windowing);
  }
  return described;
}

std::optional<beam::JobEnd> run_job(beam::Job& job, nb::handle stages, Micros span_us) {
  PythonAdapter adapter(job.simulation().world(), stages);
  try {
    return job.run(adapter, span_us);
  } catch (const PythonAdapter::Raised& raised) {
    std::rethrow_exception(raised.error);
  }
}

}  // namespace

void bind_job(nb::module_& module) {
  using beam::JobEnd;
  nb::class_<JobEnd>(module, "JobEnd")
      .def_prop_ro("verdict", [](const JobEnd& self) { return replay::name_of(self.verdict); })
      .def_prop_ro("state", [](const JobEnd& self) { return replay::name_of(self.state); });

  nb::class_<beam::Job>(module, "Job")
      .def(nb::init<scenarios::Simulation&, const beam::Pipeline&, Micros>(),
           nb::keep_alive<1, 2>())
      .def("stage", &describe_stage)
      .def("user_collections", &describe_collections)
      .def("saw_end_of_global_window", &beam::Job::saw_end_of_global_window)
      .def("run", &run_job)
      .def("metrics", [](const beam::Job& self) { return to_python(self.metrics()); })
      .def("excuse_failure", &beam::Job::excuse_failure)
      .def("explain_profile", &beam::Job::explain_profile);
}

}  // namespace lowtide::python
