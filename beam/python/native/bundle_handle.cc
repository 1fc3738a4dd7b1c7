#include "bundle_handle.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "engine_values.h"
#include "lowtide/beam/model/state_kinds.h"
#include "lowtide/engine/windowing/pane_values.h"

namespace lowtide::python {
namespace {

using namespace nb::literals;
/// Whether a restriction is bounded, and its length.
using Facts = std::pair<std::optional<bool>, std::optional<double>>;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// From (key, window, name).
Cell cell_from(nb::handle cell) {
  return {bytes_from(cell[0]), window_from(cell[1]), nb::cast<std::string>(cell[2])};
}

/// From (key, window, family, tag).
beam::UserTimer timer_from(nb::handle timer, Timestamp time = 0, Timestamp hold = 0) {
  return {bytes_from(timer[0]),
          window_from(timer[1]),
          nb::cast<std::uint32_t>(timer[2]),
          nb::cast<std::string>(timer[3]),
          time,
          hold};
}

void bind_records(nb::class_<BundleHandle>& bundle) {
  bundle.def("records", [](BundleHandle& self) { return to_python(self->records()); })
      .def("groups_only_iterable", [](BundleHandle& self) { return self->groups_only_iterable(); })
      .def("merge_calls",
           [](BundleHandle& self, std::uint32_t count) { return self->merge_calls(count); })
      .def("side_input",
           [](BundleHandle& self, std::uint32_t index, nb::handle window) {
             return to_python(self->side_input(index, window_from(window)));
           })
      .def("must_refresh_side_inputs",
           [](BundleHandle& self) { return self->must_refresh_side_inputs(); })
      .def("emit",
           [](BundleHandle& self, std::uint32_t output, const nb::list& records) {
             for (const nb::handle record : records) self->emit(output, record_from(record));
           })
      .def("publish_metrics",
           [](BundleHandle& self, nb::handle updates) {
             self->publish_metrics(bytes_from(updates));
           })
      .def("assertion_ran",
           [](BundleHandle& self, beam::StepId step) { self->assertion_ran(step); });
}

void bind_state(nb::class_<BundleHandle>& bundle) {
  using beam::OrderedList;
  bundle
      .def("read_state",
           [](BundleHandle& self, nb::handle cell) {
             return to_python(self->keyed().read(cell_from(cell)));
           })
      .def("append_state",
           [](BundleHandle& self, nb::handle cell, const nb::bytes& bytes) {
             self->keyed().append(cell_from(cell), view_of(bytes));
           })
      .def("clear_state",
           [](BundleHandle& self, nb::handle cell) { self->keyed().clear(cell_from(cell)); })
      .def("read_ordered",
           [](BundleHandle& self, nb::handle cell, std::int64_t start, std::int64_t end) {
             return to_python(OrderedList(self->keyed(), cell_from(cell)).read(start, end));
           })
      .def("add_ordered",
           [](BundleHandle& self, nb::handle cell, std::int64_t sort_key, const nb::bytes& value) {
             OrderedList(self->keyed(), cell_from(cell)).add(sort_key, view_of(value));
           })
      .def("clear_ordered",
           [](BundleHandle& self, nb::handle cell, std::int64_t start, std::int64_t end) {
             OrderedList(self->keyed(), cell_from(cell)).clear(start, end);
           });
}

void bind_timers(nb::class_<BundleHandle>& bundle) {
  bundle
      .def("set_timer",
           [](BundleHandle& self, nb::handle timer, Timestamp time, Timestamp hold,
              std::string readable_key) {
             self->keyed().set_timer(timer_from(timer, time, hold), std::move(readable_key));
           })
      .def("clear_timer", [](BundleHandle& self,
                             nb::handle timer) { self->keyed().clear_timer(timer_from(timer)); })
      // The Python SDK asks for no other kind of callback.
      .def("next_timer", [](BundleHandle& self) -> nb::object {
        const std::optional<beam::Callback> callback = self->keyed().next_callback();
        if (!callback) return nb::none();
        const auto& timer = std::get<beam::UserTimer>(*callback);
        return nb::make_tuple(
            nb::make_tuple(to_python(timer.key), to_python(timer.window), timer.family, timer.tag),
            timer.time);
      });
}

void bind_restriction(nb::class_<BundleHandle>& bundle) {
  bundle
      .def("must_truncate", [](BundleHandle& self) { return self->restriction().must_truncate(); })
      .def("split_order",
           [](BundleHandle& self, std::int64_t claims, const Facts& facts) {
             const beam::SplitOrder order =
                 self->restriction().order(claims, {facts.first, facts.second});
             return std::pair(order.fraction, order.next_at_claims);
           })
      .def(
          "defer",
          [](BundleHandle& self, nb::handle record, Timestamp watermark,
             std::optional<Micros> delay_us, std::string position, const Facts& facts, double size,
             std::int64_t claims) {
            self->restriction().defer({record_from(record),
                                       watermark,
                                       delay_us,
                                       std::move(position),
                                       {facts.first, facts.second},
                                       size,
                                       claims});
          },
          "record"_a, "watermark"_a, "delay_us"_a.none(), "position"_a, "facts"_a, "size"_a,
          "claims"_a);
}

void bind_observations(nb::module_& module, nb::class_<BundleHandle>& bundle) {
  nb::enum_<event::Activity>(module, "Activity")
      .value("TOOK_ELEMENT", event::Activity::kTookElement)
      .value("EMITTED", event::Activity::kEmitted)
      .value("READ_CLOCK", event::Activity::kReadClock)
      .value("READ_OUTSIDE", event::Activity::kReadOutside)
      .value("KEPT_MEMORY", event::Activity::kKeptMemory)
      .value("CHANGED_MEMORY", event::Activity::kChangedMemory);
  bundle.def("mark", [](BundleHandle& self, const nb::bytes& name) { self->mark(view_of(name)); })
      .def("input_has_ended", [](BundleHandle& self) { return self->input_has_ended(); })
      .def("observe",
           [](BundleHandle& self, event::Activity activity) {
             self->tell(event::CodeObserved{self->place(), activity});
           })
      .def("saw",
           [](BundleHandle& self, const nb::list& elements) {
             event::ElementsSeen seen;
             for (const nb::handle each : elements) {
               seen.elements.push_back({nb::cast<std::uint32_t>(each[0]), window_from(each[1]),
                                        nb::cast<Timestamp>(each[2]), bytes_from(each[3])});
             }
             self->note(std::move(seen));
           })
      .def("buffered",
           [](BundleHandle& self, nb::handle given, bool reset, std::uint32_t added) {
             self->keyed().buffered(cell_from(given), reset, added);
           })
      .def("blocked", [](BundleHandle& self, std::string transform, std::string detail,
                         std::string file, std::uint32_t line) {
        self->tell(event::CallBlocked{self->place(), std::move(transform), std::move(detail),
                                      std::move(file), line});
      });
}

}  // namespace

void bind_bundle(nb::module_& module) {
  nb::class_<BundleHandle> bundle(module, "Bundle");
  bind_observations(module, bundle);
  bind_records(bundle);
  bind_state(bundle);
  bind_timers(bundle);
  bind_restriction(bundle);
  bundle.def("alive", &BundleHandle::alive)
      .def("begin_call",
           [](BundleHandle& self, services::Service service, std::string operation,
              std::string resource, std::uint64_t count) {
             return self->begin_call({service, std::move(operation), std::move(resource), count});
           })
      .def("next_thread",
           [](BundleHandle& self, std::uint32_t ready) { return self->next_thread(ready); })
      .def("shard", [](BundleHandle& self) { return self->place().shard; })
      .def("now_us", [](BundleHandle& self) { return self->now_us(); });
  module.def("pane_values",
             [](const nb::bytes& pane) { return to_python(split_values(view_of(pane))); });
}

}  // namespace lowtide::python
