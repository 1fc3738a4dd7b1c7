#include "lowtide/engine/model/codec.h"

#include <cstring>

namespace lowtide {
namespace {

// Most records are at -inf, in the global window, in no pane. Flags say which parts are not.
constexpr std::uint64_t kHasTimestamp = 1;
constexpr std::uint64_t kHasWindow = 2;
constexpr std::uint64_t kHasPane = 4;

}  // namespace

/// Collects the short parts of one value, since an append to a string costs more than a part does.
class Encoder::Gatherer {
 public:
  explicit Gatherer(Bytes& out) : out_(out) {}

  template <std::integral... Numbers>
  void numbers(Numbers... values) {
    ((end_ = put(end_, values)), ...);
  }
  void bytes(std::string_view value) {
    numbers(value.size());
    if (value.size() > kShortBytes) {
      flush();
      out_.append(value);
    } else if (!value.empty()) {
      std::memcpy(end_, value.data(), value.size());
      end_ += value.size();
    }
  }
  void window(const Window& value) {
    if (value.is_global() && value.tag.empty()) return numbers(0U);
    const auto length = static_cast<std::int64_t>(static_cast<std::uint64_t>(value.last) -
                                                  static_cast<std::uint64_t>(value.start));
    numbers(1U, value.start, length);
    bytes(value.tag);
  }
  void flush() {
    out_.append(buffer_.data(), static_cast<std::size_t>(end_ - buffer_.data()));
    end_ = buffer_.data();
  }

 private:
  static constexpr std::size_t kShortBytes = 64;

  Bytes& out_;
  /// Room for the largest value, a record: three strings and eleven numbers.
  std::array<char, 3 * kShortBytes + 11 * kMostDigits> buffer_;
  char* end_ = buffer_.data();
};

Encoder& Encoder::window(const Window& value) {
  Gatherer parts(out_);
  parts.window(value);
  parts.flush();
  return *this;
}

Encoder& Encoder::cell(std::string_view key, const Window& window, std::string_view name) {
  Gatherer parts(out_);
  parts.bytes(key);
  parts.window(window);
  parts.bytes(name);
  parts.flush();
  return *this;
}

Encoder& Encoder::record(const Record& value) {
  const bool has_timestamp = value.timestamp != kMinusInfinity;
  const bool has_window = !value.window.is_global() || !value.window.tag.empty();
  const bool has_pane = value.pane != Pane{};
  Gatherer parts(out_);
  parts.numbers((has_timestamp ? kHasTimestamp : 0) | (has_window ? kHasWindow : 0) |
                (has_pane ? kHasPane : 0));
  parts.bytes(value.key);
  parts.bytes(value.value);
  if (has_timestamp) parts.numbers(value.timestamp);
  if (has_window) parts.window(value.window);
  if (has_pane) {
    const Pane& pane = value.pane;
    parts.numbers(
        static_cast<unsigned>(pane.timing) << 2 | (pane.first ? 2U : 0U) | (pane.last ? 1U : 0U),
        pane.index, pane.nonspeculative_index);
  }
  parts.flush();
  return *this;
}

void Decoder::refuse(const char* why) { throw std::out_of_range(why); }

std::uint64_t Decoder::long_number() {
  std::uint64_t value = 0;
  for (std::size_t used = 0; used < std::min<std::size_t>(in_.size(), 10); ++used) {
    const auto byte = static_cast<unsigned char>(in_[used]);
    value |= static_cast<std::uint64_t>(byte & 0x7fU) << (7 * used);
    if (byte >= 0x80) continue;
    in_.remove_prefix(used + 1);
    return value;
  }
  refuse("a number is cut short");
}

Window Decoder::window() {
  Window value;
  window(value);
  return value;
}

void Decoder::window(Window& fresh) {
  if (number() == 0) return;
  fresh.start = integer();
  fresh.last = static_cast<Timestamp>(static_cast<std::uint64_t>(fresh.start) +
                                      static_cast<std::uint64_t>(integer()));
  if (const std::string_view tag = bytes(); !tag.empty()) fresh.tag = tag;
}

Record Decoder::record() {
  Record value;
  record(value);
  return value;
}

void Decoder::record(Record& fresh) {
  const std::uint64_t parts = number();
  fresh.key.append(bytes());
  fresh.value.append(bytes());
  if ((parts & kHasTimestamp) != 0) fresh.timestamp = integer();
  if ((parts & kHasWindow) != 0) window(fresh.window);
  if ((parts & kHasPane) != 0) {
    const std::uint64_t bits = number();
    fresh.pane.timing = static_cast<PaneTiming>((bits >> 2) & 3);
    fresh.pane.first = (bits & 2) != 0;
    fresh.pane.last = (bits & 1) != 0;
    fresh.pane.index = integer();
    fresh.pane.nonspeculative_index = integer();
  }
}

}  // namespace lowtide
