// A pair of cereal archives that write numbers as varints and trust no length that they read.
//
// Only replay/format includes this.
#pragma once

#include <array>
#include <bit>
#include <cereal/cereal.hpp>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "lowtide/engine/events/time.h"

namespace lowtide::replay::format {

/// Bytes that no writer would have written. Whoever knows the file's name makes it an InputError.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The most that a frame may hold, and that the lists of one entry may take in memory.
inline constexpr std::size_t kMaxFrameBytes = std::size_t{256} << 20U;

inline constexpr std::size_t kHashBytes = 8;

constexpr std::uint64_t zigzag(std::uint64_t bits) { return bits << 1U ^ (0 - (bits >> 63U)); }
constexpr std::uint64_t unzigzag(std::uint64_t code) { return code >> 1U ^ (0 - (code & 1U)); }

/// The values that the next ones are coded against. Writer and reader keep it alike.
struct Context {
  std::uint64_t step = 0;
  /// A hash of where in the trace a field stands: the entry's kind, its stages, and its times so
  /// far.
  std::uint32_t topic = 0;
  std::uint32_t shards = 1;
  std::uint64_t hash = 0;                  ///< The last one other than 0.
  std::array<Timestamp, 256> times{};      ///< The last one, by the top byte of the topic.
  std::array<std::uint64_t, 64> counts{};  ///< In the last work id, by its shard.
  bool as_revision_1 = false;              ///< See Added.

  void add_to_topic(std::uint32_t word) { topic = (topic + word + 1) * 0x9e3779b1U; }
  Timestamp& next_time() {
    add_to_topic(0);
    return times[topic >> 24U];
  }
};

class Encoder : public cereal::OutputArchive<Encoder, cereal::AllowEmptyClassElision> {
 public:
  Encoder() : OutputArchive(this) {}

  /// Makes room for `bytes`, and for kNumbersInARow numbers. Numbers do not check for room
  /// themselves, so this comes before each entry, section, string and item of a list.
  void prepare(std::size_t bytes = 0) {
    constexpr std::size_t kNumbersInARow = 48;
    const std::size_t wanted = bytes + 10 * kNumbersInARow;
    if (static_cast<std::size_t>(end_ - next_) < wanted) grow(wanted);
  }
  void varint(std::uint64_t value) {
    char* out = next_;
    for (; value >= 0x80; value >>= 7U) *out++ = static_cast<char>(value | 0x80U);
    *out = static_cast<char>(value);
    next_ = out + 1;
  }
  void raw(std::string_view bytes) {
    prepare(bytes.size());
    if (!bytes.empty()) std::memcpy(next_, bytes.data(), bytes.size());
    next_ += bytes.size();
  }
  /// Sets it aside. Among the other bytes, it would break up what repeats.
  void hash(std::uint64_t value) { hashes_.push_back(value); }

  /// Writes the fields after their length in bytes.
  template <typename... Fields>
  void section(Fields&&... fields) {
    prepare();
    varint(0);
    const std::size_t start = size();
    (static_cast<void>((*this)(std::forward<Fields>(fields))), ...);
    if (size() - start < 0x80) {
      buffer_[start - 1] = static_cast<char>(size() - start);
    } else {
      widen_length(start);
    }
  }

  std::size_t size() const { return static_cast<std::size_t>(next_ - buffer_.data()); }
  std::string_view bytes() const { return {buffer_.data(), size()}; }
  /// Appends the hashes that were set aside, and then their number.
  void append_hashes() {
    static_assert(std::endian::native == std::endian::little);
    const auto count = static_cast<std::uint32_t>(hashes_.size());
    raw({reinterpret_cast<const char*>(hashes_.data()), count * kHashBytes});
    raw({reinterpret_cast<const char*>(&count), sizeof count});
    hashes_.clear();
  }
  void clear() {
    next_ = buffer_.data();
    hashes_.clear();
  }
  Context& context() { return context_; }

 private:
  [[gnu::noinline]] void grow(std::size_t wanted) {
    const std::size_t used = size();
    buffer_.resize(2 * used + wanted);
    next_ = buffer_.data() + used;
    end_ = buffer_.data() + buffer_.size();
  }
  [[gnu::noinline]] void widen_length(std::size_t start) {
    const std::string body(bytes().substr(start));
    next_ = buffer_.data() + start - 1;
    varint(body.size());
    raw(body);
  }

  std::string buffer_;
  char* next_ = buffer_.data();
  char* end_ = next_;
  std::vector<std::uint64_t> hashes_;
  Context context_;
};

class Decoder : public cereal::InputArchive<Decoder, cereal::AllowEmptyClassElision> {
 public:
  explicit Decoder(std::uint32_t version) : InputArchive(this), version_(version) {}

  /// Of the format.
  std::uint32_t version() const { return version_; }

  /// `bytes` must outlive the reading.
  void open(std::string_view bytes) {
    next_ = bytes.data();
    end_ = next_ + bytes.size();
    list_bytes_ = 0;
  }
  /// Takes what Encoder::append_hashes wrote from the end of the bytes.
  void split_off_hashes() {
    std::uint32_t count = 0;
    if (left() < sizeof count) throw Malformed("a frame does not count its hashes");
    end_ -= sizeof count;
    std::memcpy(&count, end_, sizeof count);
    if (count > left() / kHashBytes) throw Malformed("a frame has no room for its hashes");
    end_ -= count * kHashBytes;
    hashes_ = {end_, count * kHashBytes};
  }
  std::uint64_t hash() {
    if (hashes_.empty()) throw Malformed("a frame has too few hashes");
    std::uint64_t value = 0;
    std::memcpy(&value, hashes_.data(), kHashBytes);
    hashes_.remove_prefix(kHashBytes);
    return value;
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
  std::uint32_t version_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::string_view hashes_;
  std::size_t list_bytes_ = 0;
  Context context_;
};

}  // namespace lowtide::replay::format

CEREAL_SETUP_ARCHIVE_TRAITS(lowtide::replay::format::Decoder, lowtide::replay::format::Encoder)
