// A pair of cereal archives that write numbers as varints and trust no length that they read.
//
// Only replay/format includes this.
#pragma once

#include <array>
#include <cereal/cereal.hpp>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "lowtide/engine/events/time.h"

namespace lowtide::replay::format {

/// Bytes that no writer would have written. Whoever knows the file's name makes it an InputError.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The most that a frame may hold, and that the lists of one entry may take in memory.
inline constexpr std::size_t kMaxFrameBytes = std::size_t{256} << 20U;

constexpr std::uint64_t zigzag(std::uint64_t bits) { return bits << 1U ^ (0 - (bits >> 63U)); }
constexpr std::uint64_t unzigzag(std::uint64_t code) { return code >> 1U ^ (0 - (code & 1U)); }

/// The values that the next ones are coded against. Writer and reader keep it alike.
struct Context {
  Timestamp timestamp = 0;
  std::uint64_t step = 0;
  /// The low half of the last work id, for each hash of the high half.
  std::array<std::uint32_t, 64> work{};

  std::uint32_t& work_for(std::uint32_t high) { return work[high * 0x9e3779b1U >> 26U]; }
};

class Encoder : public cereal::OutputArchive<Encoder, cereal::AllowEmptyClassElision> {
 public:
  Encoder() : OutputArchive(this) {}

  void varint(std::uint64_t value) {
    char* out = room(10);
    for (; value >= 0x80; value >>= 7U) *out++ = static_cast<char>(value | 0x80U);
    *out++ = static_cast<char>(value);
    size_ = static_cast<std::size_t>(out - buffer_.data());
  }
  void raw(std::string_view bytes) {
    std::memcpy(room(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  /// Writes the fields after their length in bytes.
  template <typename... Fields>
  void section(Fields&&... fields) {
    varint(0);
    const std::size_t start = size_;
    (static_cast<void>((*this)(std::forward<Fields>(fields))), ...);
    if (size_ - start < 0x80) {
      buffer_[start - 1] = static_cast<char>(size_ - start);
    } else {
      widen_length(start);
    }
  }

  std::string_view bytes() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }
  Context& context() { return context_; }

 private:
  char* room(std::size_t size) {
    if (buffer_.size() - size_ < size) buffer_.resize(2 * size_ + size);
    return buffer_.data() + size_;
  }
  void widen_length(std::size_t start) {
    const std::string body(bytes().substr(start));
    size_ = start - 1;
    varint(body.size());
    raw(body);
  }

  std::string buffer_;
  std::size_t size_ = 0;
  Context context_;
};

class Decoder : public cereal::InputArchive<Decoder, cereal::AllowEmptyClassElision> {
 public:
  Decoder() : InputArchive(this) {}

  /// `bytes` must outlive the reading.
  void open(std::string_view bytes) {
    next_ = bytes.data();
    end_ = next_ + bytes.size();
    list_bytes_ = 0;
  }
  std::size_t left() const { return static_cast<std::size_t>(end_ - next_); }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && next_ != end_; shift += 7) {
      const auto byte = static_cast<unsigned char>(*next_++);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    throw Malformed("a number has no end");
  }
  std::string_view raw(std::uint64_t size) {
    if (size > left()) throw Malformed("a length reaches past the end");
    const std::string_view bytes(next_, size);
    next_ += size;
    return bytes;
  }
  /// The length of a list whose items take `item_bytes` each in memory.
  std::size_t count(std::size_t item_bytes) {
    const std::uint64_t items = varint();
    if (items > left()) throw Malformed("a list reaches past the end");
    list_bytes_ += items * item_bytes;
    if (list_bytes_ > kMaxFrameBytes) throw Malformed("a list is too long");
    return items;
  }

  /// Fields that an older writer lacked keep their defaults. Those that a newer added are skipped.
  template <typename... Fields>
  void section(Fields&&... fields) {
    const std::string_view body = raw(varint());
    const char* outer_end = std::exchange(end_, next_);
    next_ = body.data();
    ((next_ != end_ ? static_cast<void>((*this)(std::forward<Fields>(fields))) : void()), ...);
    next_ = std::exchange(end_, outer_end);
  }

  Context& context() { return context_; }

 private:
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::size_t list_bytes_ = 0;
  Context context_;
};

}  // namespace lowtide::replay::format

CEREAL_SETUP_ARCHIVE_TRAITS(lowtide::replay::format::Decoder, lowtide::replay::format::Encoder)
