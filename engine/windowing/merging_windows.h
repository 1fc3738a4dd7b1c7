// The open windows of one key, for a window function that merges them.
#pragma once

#include <set>

#include "lowtide/engine/windowing/open_window.h"

namespace lowtide {

class MergingWindows {
 public:
  MergingWindows(GroupingContext& context, Bytes key);

  /// Merges the records' windows with the open ones, then adds each record to the result.
  void add(std::span<Record* const> records);
  void forget(const Window& window);
  void save();

 private:
  /// What one window is to receive.
  struct Arrivals {
    std::vector<Window> absorbed;
    std::vector<Record*> records;
  };

  std::vector<Window> mergeable(std::span<Record* const> records) const;
  void deliver(const Window& window, const Arrivals& arrivals);

  GroupingContext& context_;
  Cell cell_;
  std::set<Window> open_;
  std::uint64_t next_bag_ = 0;
  bool changed_ = false;
};

}  // namespace lowtide
