// What the host tells of the user's code, for warnings and for the comparison of results.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "lowtide/beam/model/job.h"

namespace lowtide::python {

void bind_warnings(nanobind::module_& module) {
  using replay::ResultLog;
  using replay::WarningLog;
  nanobind::class_<ResultLog>(module, "ResultLog")
      .def("wants", &ResultLog::wants)
      .def("leave_out", &ResultLog::leave_out)
      .def("excuse", &ResultLog::excuse)
      .def("add_file", &ResultLog::add_file)
      .def("leave_out_files", &ResultLog::leave_out_files)
      .def("jobs", [](const ResultLog& self) { return self.flows().size(); });
  nanobind::class_<WarningLog>(module, "WarningLog")
      .def_prop_ro("results", &WarningLog::results)
      .def("raised_at", &WarningLog::raised_at)
      .def("warn", [](WarningLog& self, std::string step, std::string cause, std::string detail,
                      std::string file, std::uint32_t line) {
        self.warn({std::move(step), std::move(cause), std::move(detail), std::move(file), line});
      });
}

}  // namespace lowtide::python
