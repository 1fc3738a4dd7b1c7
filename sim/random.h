// Randomness that is the same on every compiler and library: integers only.
//
// A stream is named by its keys, as in Random(seed, site, entity, count), so that no draw depends
// on how many draws were made elsewhere. Never put two draws in one argument list.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "lowtide/engine/seam/runtime.h"

namespace lowtide::sim {

/// A name as a key.
constexpr std::uint64_t key_of(std::string_view name) { return ChoiceSite(name).hash; }

/// SplitMix64, started from a hash of its keys.
class Random {
 public:
  template <class... Keys>
  constexpr explicit Random(std::uint64_t seed, Keys... keys) : state_(scramble(seed + kGamma)) {
    (add_key(static_cast<std::uint64_t>(keys)), ...);
  }

  /// Before any draw, `Random(seed, a).with(b)` is `Random(seed, a, b)`.
  template <class... Keys>
  constexpr Random with(Keys... keys) const {
    Random longer = *this;
    (longer.add_key(static_cast<std::uint64_t>(keys)), ...);
    return longer;
  }

  constexpr std::uint64_t next() { return scramble(state_ += kGamma); }

  /// In [0, bound), or 0 if the bound is. The bias is at most bound / 2^64.
  constexpr std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64U);
  }

  /// In [low, high].
  constexpr std::int64_t between(std::int64_t low, std::int64_t high) {
    const auto base = static_cast<std::uint64_t>(low);
    const std::uint64_t count = static_cast<std::uint64_t>(high) - base + 1;
    return static_cast<std::int64_t>(base + (count == 0 ? next() : below(count)));
  }

  constexpr bool one_in(std::uint64_t count) { return below(count) == 0; }

  /// In [low, high], where `low` is not negative, with each doubling about equally likely.
  constexpr std::int64_t log_uniform(std::int64_t low, std::int64_t high) {
    if (high <= low) return low;
    for (;;) {
      const std::int64_t bits = between(width(low), width(high));
      const std::int64_t first = bits == 0 ? 0 : std::int64_t{1} << (bits - 1);
      const std::int64_t value = bits == 0 ? 0 : between(first, first + (first - 1));
      if (low <= value && value <= high) return value;
    }
  }

  /// One element of a range that is not empty. The range must outlive the result.
  template <class Range>
  constexpr const auto& pick(const Range& range) {
    return *std::next(std::begin(range), static_cast<std::ptrdiff_t>(below(std::size(range))));
  }

  template <class Range>
  constexpr void shuffle(Range& range) {
    for (std::size_t left = std::size(range); left > 1; --left) {
      std::ranges::swap(range[left - 1], range[below(left)]);
    }
  }

 private:
  static constexpr std::uint64_t kGamma = 0x9e3779b97f4a7c15U;

  constexpr void add_key(std::uint64_t key) { state_ = scramble(state_ + kGamma + key); }
  static constexpr std::uint64_t scramble(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }
  static constexpr std::int64_t width(std::int64_t value) {
    return 64 - std::countl_zero(static_cast<std::uint64_t>(value));
  }

  std::uint64_t state_;
};

}  // namespace lowtide::sim
