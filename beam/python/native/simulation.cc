// What the Beam runner may ask of a simulation, and tell it.
#include "lowtide/scenarios/driver/simulation.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "bindings.h"
#include "engine_values.h"
#include "lowtide/beam/model/job.h"
#include "lowtide/replay/text/names.h"

namespace lowtide::python {

replay::Verdict verdict_named(std::string_view name) {
  for (std::uint8_t value = 0;; ++value) {
    const auto verdict = static_cast<replay::Verdict>(value);
    if (replay::name_of(verdict).empty()) throw nb::value_error("there is no such verdict");
    if (replay::name_of(verdict) == name) return verdict;
  }
}

void bind_simulation(nb::module_& module) {
  using namespace nb::literals;
  using scenarios::Simulation;
  nb::class_<Simulation>(module, "Simulation")
      .def("drain", &Simulation::drain)
      .def("cancel", &Simulation::cancel)
      .def("note", &Simulation::note)
      .def_prop_ro("services", &Simulation::services)
      .def("sinks",
           [](Simulation& self) {
             nb::dict rows;
             for (const replay::Sink& sink : self.sinks())
               rows[nb::cast(sink.name)] = to_python(sink.rows);
             return rows;
           })
      .def_prop_ro("warnings", &Simulation::warnings)
      .def_prop_ro("inspects_elements",
                   [](Simulation& self) { return self.spec().inspects_elements(); })
      .def_prop_ro("keeps_sights", [](Simulation& self) { return self.spec().keeps_sights; })
      .def("elapsed_us", [](Simulation& self) { return self.world().elapsed_us(); })
      .def("verdict", [](Simulation& self) { return replay::name_of(self.outcome().verdict); })
      .def("blame",
           [](Simulation& self) {
             nb::list list;
             for (const replay::Blame& blame : self.outcome().blame) {
               list.append(nb::make_tuple(blame.transform, blame.cause, blame.detail));
             }
             return list;
           })
      .def(
          "report",
          [](Simulation& self, std::string_view verdict, std::string transform, std::string cause,
             std::string detail, std::string file, std::uint32_t line) {
            self.report(verdict_named(verdict), {std::move(transform), std::move(cause),
                                                 std::move(detail), std::move(file), line});
          },
          "verdict"_a, "transform"_a, "cause"_a, "detail"_a, "file"_a = "", "line"_a = 0);
}

}  // namespace lowtide::python
