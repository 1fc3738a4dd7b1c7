// An even sample, of bounded size, of a stream of unknown length.
#pragma once

#include <cstdint>
#include <vector>

namespace lowtide::tools {

/// Keeps every item at first, then every second one, then every fourth, and so on.
template <typename Item>
class Sample {
 public:
  explicit Sample(std::size_t most) : most_(most + most % 2) {}

  /// Calls `make` only for an item that is kept.
  template <typename Make>
  void offer(Make make) {
    if (offered_++ % stride_ != 0) return;
    if (items_.size() == most_) {
      for (std::size_t index = 1; index < most_ / 2; ++index) {
        items_[index] = std::move(items_[2 * index]);
      }
      items_.resize(most_ / 2);
      stride_ *= 2;
    }
    items_.push_back(make());
  }

  const std::vector<Item>& items() const { return items_; }
  std::uint64_t offered() const { return offered_; }

 private:
  std::size_t most_;
  std::vector<Item> items_;
  std::uint64_t offered_ = 0;
  std::uint64_t stride_ = 1;
};

}  // namespace lowtide::tools
