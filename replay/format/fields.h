// How each kind of field is coded. Every value of every type survives the round trip.
#pragma once

#include <bit>
#include <concepts>
#include <map>
#include <optional>
#include <vector>

#include "lowtide/replay/format/archive.h"
#include "lowtide/replay/text/names.h"

namespace lowtide::replay::format {

template <std::integral T>
void save(Encoder& out, const T& value) {
  const auto bits = static_cast<std::uint64_t>(value);
  out.varint(std::is_signed_v<T> ? zigzag(bits) : bits);
}
template <std::integral T>
void load(Decoder& in, T& value) {
  const std::uint64_t bits = std::is_signed_v<T> ? unzigzag(in.varint()) : in.varint();
  value = static_cast<T>(bits);
  if (static_cast<std::uint64_t>(value) != bits) throw Malformed("a number is out of range");
}

inline void save(Encoder& out, const double& value) {
  out.varint(__builtin_bswap64(std::bit_cast<std::uint64_t>(value)));  // Round numbers come short.
}
inline void load(Decoder& in, double& value) {
  value = std::bit_cast<double>(__builtin_bswap64(in.varint()));
}

inline void save(Encoder& out, const std::string& text) {
  out.varint(text.size());
  out.raw(text);
}
inline void load(Decoder& in, std::string& text) { text = in.raw(in.varint()); }

template <typename T>
void save(Encoder& out, const std::vector<T>& items) {
  out.varint(items.size());
  for (const T& item : items) out(item);
}
template <typename T>
void load(Decoder& in, std::vector<T>& items) {
  items.resize(in.count(sizeof(T)));
  for (T& item : items) in(item);
}

template <typename T>
void save(Encoder& out, const std::map<std::string, T>& items) {
  out.varint(items.size());
  for (const auto& [key, value] : items) out(key, value);
}
template <typename T>
void load(Decoder& in, std::map<std::string, T>& items) {
  for (std::size_t left = in.count(sizeof(std::string) + sizeof(T)); left > 0; --left) {
    std::string key;
    in(key);
    in(items[key]);
  }
}

template <typename T>
void save(Encoder& out, const std::optional<T>& maybe) {
  out(maybe.has_value());
  if (maybe) out(*maybe);
}
template <typename T>
void load(Decoder& in, std::optional<T>& maybe) {
  bool present = false;
  in(present);
  if (present) in(maybe.emplace());
}

// cereal reads an enumeration as any number. This hook, which it calls after each value, checks it.
template <typename T>
  requires std::is_enum_v<T> && (!std::same_as<T, RarePath>)
void epilogue(Decoder& /*in*/, const T& value) {
  if (name_of(value).empty()) throw Malformed("an enumerated value is out of range");
}

/// A timestamp, coded against the one before it.
struct AsTime {
  Timestamp& value;
};
inline constexpr std::array<Timestamp, 3> kLandmarks = {kMinusInfinity, kPlusInfinity,
                                                        kGlobalWindowEnd};
inline constexpr std::uint64_t kPlainTime = 3;  ///< The timestamp follows as it is.
inline constexpr std::uint64_t kFirstTimeDelta = 4;

inline void save(Encoder& out, const AsTime& time) {
  for (std::size_t i = 0; i < kLandmarks.size(); ++i) {
    if (time.value == kLandmarks[i]) return out.varint(i);
  }
  const auto before =
      static_cast<std::uint64_t>(std::exchange(out.context().timestamp, time.value));
  const std::uint64_t code = zigzag(static_cast<std::uint64_t>(time.value) - before);
  if (code >> 62U == 0) return out.varint(code + kFirstTimeDelta);
  out(kPlainTime, time.value);
}
inline void load(Decoder& in, AsTime& time) {
  const std::uint64_t code = in.varint();
  if (code < kLandmarks.size()) {
    time.value = kLandmarks[code];
    return;
  }
  Timestamp& last = in.context().timestamp;
  if (code == kPlainTime) {
    in(last);
  } else {
    last =
        static_cast<Timestamp>(static_cast<std::uint64_t>(last) + unzigzag(code - kFirstTimeDelta));
  }
  time.value = last;
}

/// A work id: its high half, which tells who made it, and then how far that maker has counted.
struct AsWork {
  WorkId& value;
};
inline void save(Encoder& out, const AsWork& work) {
  const auto high = static_cast<std::uint32_t>(work.value >> 32U);
  const auto low = static_cast<std::uint32_t>(work.value);
  out(high, static_cast<std::int32_t>(low - std::exchange(out.context().work_for(high), low)));
}
inline void load(Decoder& in, AsWork& work) {
  std::uint32_t high = 0;
  std::int32_t delta = 0;
  in(high, delta);
  std::uint32_t& low = in.context().work_for(high);
  low += static_cast<std::uint32_t>(delta);
  work.value = WorkId{high} << 32U | low;
}

/// A step, coded against that of the entry's stamp.
struct AsStep {
  sim::Step& value;
};
inline void save(Encoder& out, const AsStep& step) {
  out.varint(zigzag(step.value - out.context().step));
}
inline void load(Decoder& in, AsStep& step) {
  step.value = in.context().step + unzigzag(in.varint());
}

}  // namespace lowtide::replay::format
