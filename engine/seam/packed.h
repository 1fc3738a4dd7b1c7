// A small head, a key and a value in one allocation, for tables of millions of short rows.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <bit>
#include <memory>
#include <string_view>

namespace lowtide {

/// `Head` is trivially copyable. Moving a Packed leaves its row where it is.
template <typename Head>
class Packed {
 public:
  class Row {
   public:
    std::string_view key() const { return {bytes(), key_size_}; }
    std::string_view value() const { return {bytes() + key_size_, value_size_}; }
    std::string_view key_and_value() const {
      return {bytes(), std::size_t{key_size_} + value_size_};
    }

    [[no_unique_address]] Head head;

   private:
    friend class Packed;
    const char* bytes() const { return reinterpret_cast<const char*>(this + 1); }
    char* bytes() { return reinterpret_cast<char*>(this + 1); }

    std::uint32_t key_size_;
    std::uint32_t value_size_;
  };

  Packed(const Head& head, std::string_view key, std::string_view value)
      : row_(make(head, key, value, value.size())) {}

  /// A set gives only const access to its entries, of which the key alone must stay as it is.
  Row* operator->() const { return row_.get(); }
  Row* get() const { return row_.get(); }

  /// Keeps the first `kept` bytes of the value, and puts `more` after them. The row may move.
  void rewrite(std::size_t kept, std::string_view more) const {
    const std::size_t size = kept + more.size();
    if (room_for(row_->key_size_ + size) != room_for(row_->key_and_value().size()))
      row_.reset(make(row_->head, row_->key(), row_->value().substr(0, kept), size));
    std::copy(more.begin(), more.end(), row_->bytes() + row_->key_size_ + kept);
    row_->value_size_ = static_cast<std::uint32_t>(size);
  }

 private:
  struct Free {
    void operator()(Row* row) const { ::operator delete(row); }
  };

  /// Each size has one allocation, so none is stored. Sizes grow by steps, so appends are cheap.
  static std::size_t room_for(std::size_t bytes) {
    const std::size_t needed = sizeof(Row) + bytes;
    const std::size_t step = std::max<std::size_t>(16, std::bit_floor(needed) / 4);
    return (needed + step - 1) & ~(step - 1);
  }

  static Row* make(const Head& head, std::string_view key, std::string_view value,
                   std::size_t value_room) {
    if (key.size() + value_room > std::numeric_limits<std::uint32_t>::max()) throw std::bad_alloc();
    Row* row = new (::operator new(room_for(key.size() + value_room))) Row;
    row->head = head;
    row->key_size_ = static_cast<std::uint32_t>(key.size());
    row->value_size_ = static_cast<std::uint32_t>(value.size());
    std::copy(value.begin(), value.end(), std::copy(key.begin(), key.end(), row->bytes()));
    return row;
  }

  mutable std::unique_ptr<Row, Free> row_;
};

struct ByKey {
  using is_transparent = void;
  static absl::string_view key_of(std::string_view key) { return {key.data(), key.size()}; }
  template <typename Head>
  static absl::string_view key_of(const Packed<Head>& row) {
    return key_of(row->key());
  }
  std::size_t operator()(const auto& row) const {
    return absl::Hash<absl::string_view>()(key_of(row));
  }
  bool operator()(const auto& left, const auto& right) const {
    return key_of(left) == key_of(right);
  }
};

/// Its order differs from one process to the next.
template <typename Head>
using PackedTable = absl::flat_hash_set<Packed<Head>, ByKey, ByKey>;

}  // namespace lowtide
