// What the Beam runner needs of the engine: graphs, bundles and the simulation that runs them.
#pragma once

#include <nanobind/nanobind.h>

namespace lowtide::python {

void bind_engine(nanobind::module_& module);

}  // namespace lowtide::python
