#include "lowtide/engine/model/codec.h"

#include <array>

namespace lowtide {
namespace {

// Most records are at -inf, in the global window, in no pane. Flags say which parts are not.
constexpr std::uint64_t kHasTimestamp = 1;
constexpr std::uint64_t kHasWindow = 2;
constexpr std::uint64_t kHasPane = 4;

}  // namespace

Encoder& Encoder::long_number(std::uint64_t value) {
  std::array<char, 10> digits{};
  std::size_t size = 0;
  for (; value >= 0x80; value >>= 7) digits[size++] = static_cast<char>(value | 0x80);
  digits[size++] = static_cast<char>(value);
  out_.append(digits.data(), size);
  return *this;
}

Encoder& Encoder::window(const Window& value) {
  if (value.is_global() && value.tag.empty()) return number(0);
  const auto length = static_cast<std::int64_t>(static_cast<std::uint64_t>(value.last) -
                                                static_cast<std::uint64_t>(value.start));
  return number(1).integer(value.start).integer(length).bytes(value.tag);
}

Encoder& Encoder::record(const Record& value) {
  const bool has_timestamp = value.timestamp != kMinusInfinity;
  const bool has_window = !value.window.is_global() || !value.window.tag.empty();
  const bool has_pane = value.pane != Pane{};
  number((has_timestamp ? kHasTimestamp : 0) | (has_window ? kHasWindow : 0) |
         (has_pane ? kHasPane : 0));
  bytes(value.key).bytes(value.value);
  if (has_timestamp) integer(value.timestamp);
  if (has_window) window(value.window);
  if (has_pane) {
    const Pane& pane = value.pane;
    number(static_cast<unsigned>(pane.timing) << 2 | (pane.first ? 2U : 0U) |
           (pane.last ? 1U : 0U));
    integer(pane.index).integer(pane.nonspeculative_index);
  }
  return *this;
}

Window Decoder::window() {
  Window value;
  if (number() == 0) return value;
  value.start = integer();
  value.last = static_cast<Timestamp>(static_cast<std::uint64_t>(value.start) +
                                      static_cast<std::uint64_t>(integer()));
  value.tag = bytes();
  return value;
}

Record Decoder::record() {
  Record value;
  const std::uint64_t parts = number();
  value.key = bytes();
  value.value = bytes();
  if ((parts & kHasTimestamp) != 0) value.timestamp = integer();
  if ((parts & kHasWindow) != 0) value.window = window();
  if ((parts & kHasPane) != 0) {
    const std::uint64_t bits = number();
    value.pane.timing = static_cast<PaneTiming>((bits >> 2) & 3);
    value.pane.first = (bits & 2) != 0;
    value.pane.last = (bits & 1) != 0;
    value.pane.index = integer();
    value.pane.nonspeculative_index = integer();
  }
  return value;
}

}  // namespace lowtide
