// The parts of the module lowtide._native.
#pragma once

#include <nanobind/nanobind.h>

namespace lowtide::python {

/// A run's spec, its life and its outcome.
void bind_run(nanobind::module_& module);
/// The `lowtide` command, with a frontend for Beam programs.
void bind_command(nanobind::module_& module);
/// Replacing functions that are built into the interpreter.
void bind_diversions(nanobind::module_& module);

}  // namespace lowtide::python
