// What several kinds of transform do with records and values.
#pragma once

#include "lowtide/engine/events/record.h"
#include "lowtide/scenarios/data/kinds.h"
#include "lowtide/scenarios/yaml/form.h"

namespace lowtide::scenarios {

yaml::Form<std::vector<Element>> elements_form();
std::vector<Record> records_of(const std::vector<Element>& elements);

/// Sorted, with "," between them.
Bytes joined(std::vector<std::string_view> values);
Bytes joined_values(const std::vector<Record>& records);

constexpr std::int64_t wrapping_product(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

/// From 0 to one less than `by`, which is positive.
constexpr std::int64_t modulo(std::int64_t number, std::int64_t by) {
  return number % by + (number % by < 0 ? by : 0);
}

}  // namespace lowtide::scenarios
