#include "bundle_handle.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "engine_values.h"

namespace lowtide::python {
namespace {

using namespace nb::literals;

/// From (key, window, name).
Cell cell_from(nb::handle cell) {
  return {bytes_from(cell[0]), window_from(cell[1]), nb::cast<std::string>(cell[2])};
}

void bind_records(nb::class_<BundleHandle>& bundle) {
  bundle.def("records", [](BundleHandle& self) { return to_python(self->records()); })
      .def("emit",
           [](BundleHandle& self, std::uint32_t output, const nb::list& records) {
             for (const nb::handle record : records) self->emit(output, record_from(record));
           })
      .def("publish",
           [](BundleHandle& self, nb::handle key, nb::handle value) {
             self->publish({.key = bytes_from(key), .value = bytes_from(value)});
           })
      .def("drop_expired",
           [](BundleHandle& self, std::uint32_t records) {
             self->note(event::RecordsDropped{self->place().stage,
                                              event::DropReason::kWindowExpired, records});
           })
      .def("side_input", [](BundleHandle& self, std::uint32_t index, nb::handle window) {
        return to_python(self->side_input(index, window_from(window)));
      });
}

void bind_state(nb::class_<BundleHandle>& bundle) {
  bundle
      .def("read_state",
           [](BundleHandle& self, nb::handle cell) {
             return to_python(self->read_state(cell_from(cell)));
           })
      .def("append_state",
           [](BundleHandle& self, nb::handle cell, const nb::bytes& bytes) {
             self->append_state(cell_from(cell), {bytes.c_str(), bytes.size()});
           })
      .def("clear_state",
           [](BundleHandle& self, nb::handle cell) { self->clear_state(cell_from(cell)); });
}

void bind_timers(nb::class_<BundleHandle>& bundle) {
  bundle
      .def("set_timer",
           [](BundleHandle& self, nb::handle cell, bool event_time, Timestamp time, bool inclusive,
              Timestamp hold, nb::handle payload, std::string readable_key) {
             self->set_timer({cell_from(cell),
                              event_time ? TimeDomain::kEvent : TimeDomain::kProcessing, time,
                              inclusive, hold, bytes_from(payload), std::move(readable_key)});
           })
      .def("clear_timer",
           [](BundleHandle& self, nb::handle cell) { self->clear_timer(cell_from(cell)); })
      .def("next_timer", [](BundleHandle& self) -> nb::object {
        const std::optional<Timer> timer = self->next_timer();
        if (!timer) return nb::none();
        return nb::make_tuple(to_python(timer->cell.key), to_python(timer->cell.window),
                              to_python(timer->payload));
      });
}

void bind_observations(nb::module_& module, nb::class_<BundleHandle>& bundle) {
  nb::enum_<event::Activity>(module, "Activity")
      .value("TOOK_ELEMENT", event::Activity::kTookElement)
      .value("EMITTED", event::Activity::kEmitted)
      .value("READ_CLOCK", event::Activity::kReadClock)
      .value("READ_OUTSIDE", event::Activity::kReadOutside);
  bundle
      .def("observe",
           [](BundleHandle& self, event::Activity activity) {
             self->tell(event::CodeObserved{self->place(), activity});
           })
      .def("blocked", [](BundleHandle& self, std::string transform, std::string detail,
                         std::string file, std::uint32_t line) {
        self->tell(event::CallBlocked{self->place(), std::move(transform), std::move(detail),
                                      std::move(file), line});
      });
}

void defer_residual(BundleHandle& self, nb::handle record, Timestamp watermark,
                    SplitProgress progress, Micros delay_us, bool elsewhere,
                    std::optional<std::pair<std::uint32_t, Micros>> turn) {
  Residual residual{.record = record_from(record),
                    .watermark = watermark,
                    .delay_us = delay_us,
                    .progress = std::move(progress),
                    .elsewhere = elsewhere};
  if (turn) residual.script = ScriptTurn{turn->first, turn->second};
  self->defer(std::move(residual));
}

}  // namespace

void bind_bundle(nb::module_& module) {
  nb::class_<SplitProgress>(module, "SplitProgress")
      .def(nb::init<std::string, bool, bool, double, bool>(), "position"_a, "advanced"_a,
           "bounded"_a, "remaining"_a, "cut_short"_a = false);

  nb::class_<BundleHandle> bundle(module, "Bundle");
  bind_observations(module, bundle);
  bind_records(bundle);
  bind_state(bundle);
  bind_timers(bundle);
  bundle.def("alive", &BundleHandle::alive)
      .def("shard", [](BundleHandle& self) { return self->place().shard; })
      .def("resumed", [](BundleHandle& self) { return self->resumed(); })
      .def("must_truncate", [](BundleHandle& self) { return self->must_truncate(); })
      .def("defer", &defer_residual, "record"_a, "watermark"_a, "progress"_a, "delay_us"_a = 0,
           "elsewhere"_a = false, "turn"_a = nb::none())
      .def("draining", [](BundleHandle& self) { return self->draining(); })
      .def("input_watermark", [](BundleHandle& self) { return self->input_watermark(); })
      .def("now_us", [](BundleHandle& self) { return self->now_us(); })
      .def("choose", [](BundleHandle& self, std::string_view site, std::uint32_t options) {
        return self->choose(ChoiceSite(site), options);
      });
}

}  // namespace lowtide::python
