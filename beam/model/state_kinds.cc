#include "lowtide/beam/model/state_kinds.h"

#include "lowtide/engine/model/codec.h"

namespace lowtide::beam {
namespace {

struct Entry {
  std::int64_t sort_key = 0;
  Bytes map_key{};
  Bytes value{};
};

void append_entry(KeyedBundle& bundle, const Cell& cell, const Entry& entry) {
  Bytes encoded;
  Encoder(encoded).integer(entry.sort_key).bytes(entry.map_key).bytes(entry.value);
  bundle.append(cell, encoded);
}

std::vector<Entry> entries_of(KeyedBundle& bundle, const Cell& cell) {
  const Bytes encoded = bundle.read(cell);
  std::vector<Entry> entries;
  for (Decoder in(encoded); !in.done();) {
    entries.push_back({in.integer(), Bytes(in.bytes()), Bytes(in.bytes())});
  }
  return entries;
}

using Filter = std::function<bool(const Entry&)>;

Bytes values_of(KeyedBundle& bundle, const Cell& cell, const Filter& wanted) {
  std::vector<Entry> entries = entries_of(bundle, cell);
  std::ranges::stable_sort(entries, {}, &Entry::sort_key);
  Bytes values;
  for (const Entry& entry : entries) {
    if (wanted(entry)) values += entry.value;
  }
  return values;
}

void erase_entries(KeyedBundle& bundle, const Cell& cell, const Filter& unwanted) {
  const std::vector<Entry> entries = entries_of(bundle, cell);
  bundle.clear(cell);
  for (const Entry& entry : entries) {
    if (!unwanted(entry)) append_entry(bundle, cell, entry);
  }
}

Filter in_range(std::int64_t start, std::int64_t end) {
  return [=](const Entry& entry) { return start <= entry.sort_key && entry.sort_key < end; };
}

Filter under_key(std::string_view key) {
  return [key](const Entry& entry) { return entry.map_key == key; };
}

}  // namespace

void OrderedList::add(std::int64_t sort_key, std::string_view value) {
  append_entry(bundle_, cell_, {.sort_key = sort_key, .value = Bytes(value)});
}

Bytes OrderedList::read(std::int64_t start, std::int64_t end) {
  return values_of(bundle_, cell_, in_range(start, end));
}

void OrderedList::clear(std::int64_t start, std::int64_t end) {
  erase_entries(bundle_, cell_, in_range(start, end));
}

void Multimap::put(std::string_view key, std::string_view values) {
  append_entry(bundle_, cell_, {.map_key = Bytes(key), .value = Bytes(values)});
}

Bytes Multimap::get(std::string_view key) { return values_of(bundle_, cell_, under_key(key)); }

std::set<Bytes> Multimap::keys() {
  std::set<Bytes> keys;
  for (Entry& entry : entries_of(bundle_, cell_)) keys.insert(std::move(entry.map_key));
  return keys;
}

void Multimap::remove(std::string_view key) { erase_entries(bundle_, cell_, under_key(key)); }

}  // namespace lowtide::beam
