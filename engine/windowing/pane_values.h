// The values of a pane: one string, in which each is written with Encoder::bytes.
#pragma once

#include "lowtide/engine/model/processor.h"

namespace lowtide {

std::uint64_t count_values(std::string_view values);

/// Views into `values`.
std::vector<std::string_view> split_values(std::string_view values);

/// A runner may give a group's values in any order. This one asks the "value-order" choice.
void vary_value_order(Bundle& bundle, Bytes& values);

}  // namespace lowtide
