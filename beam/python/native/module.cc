// The module lowtide._native, which is private to the Python package.
#include "bindings.h"
#include "lowtide/engine/events/errors.h"

namespace nb = nanobind;

NB_MODULE(_native, module) {
  const nb::exception<lowtide::InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<lowtide::UnsupportedError> unsupported_error(module, "UnsupportedError",
                                                                   PyExc_NotImplementedError);
  // A forked run ends without unwinding, and a crashed worker's bundle is never resumed.
  nb::set_leak_warnings(false);

  lowtide::python::bind_simulation(module);
  lowtide::python::bind_pipeline(module);
  lowtide::python::bind_job(module);
  lowtide::python::bind_bundle(module);
  lowtide::python::bind_run(module);
  lowtide::python::bind_command(module);
  lowtide::python::bind_builtin_patches(module);
}
