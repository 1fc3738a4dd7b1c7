// The engine's plain values as Python tuples, which are cheap to make and can be hashed.
//
// A window is (start, last, tag). A pane is (timing, first, last, index, nonspeculative index), or
// None if no trigger made it. A record is (key, value, timestamp, window, pane).
#pragma once

#include <nanobind/nanobind.h>

#include <span>
#include <vector>

#include "lowtide/engine/events/record.h"

namespace lowtide::python {

namespace nb = nanobind;

inline nb::bytes to_python(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

template <std::convertible_to<std::string_view> Text>
nb::list to_python(const std::vector<Text>& all) {
  nb::list list;
  for (const std::string_view bytes : all) list.append(to_python(bytes));
  return list;
}

inline Bytes bytes_from(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  return {bytes.c_str(), bytes.size()};
}

inline nb::object to_python(const Window& window) {
  return nb::make_tuple(window.start, window.last, to_python(window.tag));
}

inline Window window_from(nb::handle window) {
  return {nb::cast<Timestamp>(window[0]), nb::cast<Timestamp>(window[1]), bytes_from(window[2])};
}

inline nb::object to_python(const Pane& pane) {
  if (pane == Pane{}) return nb::none();
  return nb::make_tuple(static_cast<int>(pane.timing), pane.first, pane.last, pane.index,
                        pane.nonspeculative_index);
}

inline Pane pane_from(nb::handle pane) {
  if (pane.is_none()) return {};
  return {static_cast<PaneTiming>(nb::cast<int>(pane[0])), nb::cast<bool>(pane[1]),
          nb::cast<bool>(pane[2]), nb::cast<std::int64_t>(pane[3]),
          nb::cast<std::int64_t>(pane[4])};
}

inline Record record_from(nb::handle record) {
  return {bytes_from(record[0]), bytes_from(record[1]), nb::cast<Timestamp>(record[2]),
          window_from(record[3]), pane_from(record[4])};
}

inline nb::list to_python(std::span<const Record> records) {
  nb::list list;
  const Window* last_window = nullptr;
  nb::object window;
  for (const Record& record : records) {
    if (last_window == nullptr || record.window != *last_window) window = to_python(record.window);
    last_window = &record.window;
    list.append(nb::make_tuple(to_python(record.key), to_python(record.value), record.timestamp,
                               window, to_python(record.pane)));
  }
  return list;
}

}  // namespace lowtide::python
