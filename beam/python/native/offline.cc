// The network guard of this process, for lowtide/offline/guard.py.
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "lowtide/beam/host/network_guard.h"

namespace lowtide::python {
namespace {

namespace nb = nanobind;

PyObject* refusal_callback = nullptr;  ///< Owned for the life of the process.

int call_refusal_callback(void* /*unused*/) {
  const nb::object result = nb::steal(PyObject_CallNoArgs(refusal_callback));
  return result.is_valid() ? 0 : -1;
}

/// The main thread makes the call as it comes back to Python, while its stack still says who tried.
/// The guard's thread cannot wait for the interpreter's lock, as the refused caller may hold it.
void announce_refusal() { Py_AddPendingCall(call_refusal_callback, nullptr); }

}  // namespace

void bind_offline(nb::module_& module) {
  nb::class_<beam::NetworkGuard>(module, "NetworkGuard")
      .def("__init__",
           [](beam::NetworkGuard* guard, std::set<std::string> addresses,
              std::vector<std::string> names, std::set<std::string> queries,
              nb::callable on_refusal) {
             Py_XSETREF(refusal_callback, on_refusal.release().ptr());
             new (guard) beam::NetworkGuard(
                 {std::move(addresses), std::move(names), std::move(queries)}, announce_refusal);
           })
      .def("allow", &beam::NetworkGuard::allow)
      .def("take_refusals", [](beam::NetworkGuard& guard) {
        nb::list refusals;
        for (const auto& [host, port, program] : guard.take_refusals()) {
          refusals.append(nb::make_tuple(host, port, nb::bytes(program.data(), program.size())));
        }
        return refusals;
      });
}

}  // namespace lowtide::python
