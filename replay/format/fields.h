// How each type of field is coded. Every value of every type survives the round trip.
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
  for (const T& item : items) {
    out(item);
    out.prepare();
  }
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

// A sweep's report names its input by the hash of a RunSpec's bytes. To know the reports of engine
// revision 1, an Encoder can leave out the fields that it lacked.

template <typename T>
struct Added {
  T& value;
};
template <typename T>
Added(T&) -> Added<T>;
template <typename T>
void save(Encoder& out, const Added<T>& field) {
  if (!out.context().as_revision_1) out(field.value);
}
template <typename T>
void load(Decoder& in, Added<T>& field) {
  in(field.value);
}

/// A flag that revision 1 wrote only if it was set.
struct IfSet {
  bool& value;
};
inline void save(Encoder& out, const IfSet& flag) {
  if (flag.value || !out.context().as_revision_1) out(flag.value);
}
inline void load(Decoder& in, IfSet& flag) { in(flag.value); }

// cereal reads an enumeration as any number. This hook, which it calls after each value, checks it.
template <typename T>
  requires std::is_enum_v<T> && (!std::same_as<T, RarePath>)
void epilogue(Decoder& /*in*/, const T& value) {
  if (name_of(value).empty()) throw Malformed("an enumerated value is out of range");
}

}  // namespace lowtide::replay::format
