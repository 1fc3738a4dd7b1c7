#include "lowtide/engine/windowing/pane_values.h"

#include <xxhash.h>

#include "lowtide/engine/model/codec.h"

namespace lowtide {
namespace {

constexpr ChoiceSite kValueOrder{"value-order"};
constexpr std::uint32_t kArrivalOrder = 0;
constexpr std::uint32_t kReverseOrder = 1;
/// The rest are shuffles, each seeded by its number.
constexpr std::uint32_t kValueOrders = 8;

void shuffle_values(std::vector<std::string_view>& values, std::uint64_t seed) {
  for (std::size_t left = values.size(); left > 1; --left) {
    const std::uint64_t draw = XXH3_64bits_withSeed(nullptr, 0, left * kValueOrders + seed);
    std::swap(values[left - 1], values[draw % left]);
  }
}

}  // namespace

std::uint64_t count_values(std::string_view values) {
  std::uint64_t count = 0;
  for (Decoder in(values); !in.done(); in.bytes()) ++count;
  return count;
}

std::vector<std::string_view> split_values(std::string_view values) {
  std::vector<std::string_view> parts;
  for (Decoder in(values); !in.done();) parts.push_back(in.bytes());
  return parts;
}

void vary_value_order(Bundle& bundle, Bytes& values) {
  const std::uint32_t order = bundle.choose(kValueOrder, kValueOrders);
  if (order == kArrivalOrder) return;
  std::vector<std::string_view> parts = split_values(values);
  if (order == kReverseOrder) {
    std::reverse(parts.begin(), parts.end());
  } else {
    shuffle_values(parts, order);
  }
  Bytes reordered;
  reordered.reserve(values.size());
  Encoder out(reordered);
  for (const std::string_view part : parts) out.bytes(part);
  values = std::move(reordered);
}

}  // namespace lowtide
