// Ordered lists and multimaps, each kept in one cell as the entries that were added to it.
#pragma once

#include "lowtide/beam/model/keyed_bundle.h"

namespace lowtide::beam {

/// Values with one sort key stay in the order in which they were added.
class OrderedList {
 public:
  OrderedList(KeyedBundle& bundle, Cell cell) : bundle_(bundle), cell_(std::move(cell)) {}

  void add(std::int64_t sort_key, std::string_view value);
  /// The values with sort keys in [start, end), concatenated.
  Bytes read(std::int64_t start, std::int64_t end);
  void clear(std::int64_t start, std::int64_t end);

 private:
  KeyedBundle& bundle_;
  Cell cell_;
};

class Multimap {
 public:
  Multimap(KeyedBundle& bundle, Cell cell) : bundle_(bundle), cell_(std::move(cell)) {}

  void put(std::string_view key, std::string_view values);
  /// All that was put under the key, concatenated.
  Bytes get(std::string_view key);
  std::set<Bytes> keys();
  void remove(std::string_view key);

 private:
  KeyedBundle& bundle_;
  Cell cell_;
};

}  // namespace lowtide::beam
