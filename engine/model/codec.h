// The engine's compact encoding for what it sends and stores: varints and sized strings.
#pragma once

#include <stdexcept>
#include <string_view>

#include "lowtide/engine/events/record.h"

namespace lowtide {

/// Appends to a string that must outlive it.
class Encoder {
 public:
  explicit Encoder(Bytes& out) : out_(out) {}

  Encoder& number(std::uint64_t value) {
    if (value >= 0x80) return long_number(value);
    out_.push_back(static_cast<char>(value));
    return *this;
  }
  Encoder& integer(std::int64_t value) {
    return number((static_cast<std::uint64_t>(value) << 1) ^
                  static_cast<std::uint64_t>(value >> 63));
  }
  Encoder& bytes(std::string_view value) {
    number(value.size());
    out_.append(value);
    return *this;
  }
  Encoder& window(const Window& value);
  Encoder& record(const Record& value);

 private:
  Encoder& long_number(std::uint64_t value);

  Bytes& out_;
};

/// Reads what an Encoder wrote. Throws std::out_of_range rather than read past the end.
class Decoder {
 public:
  explicit Decoder(std::string_view in) : in_(in) {}

  bool done() const { return in_.empty(); }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !in_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(in_.front());
      in_.remove_prefix(1);
      value |= static_cast<std::uint64_t>(byte & 0x7fU) << shift;
      if (byte < 0x80) return value;
    }
    throw std::out_of_range("a number is cut short");
  }
  std::uint32_t number32() { return static_cast<std::uint32_t>(number()); }
  std::int64_t integer() {
    const std::uint64_t value = number();
    return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
  }
  /// A view into the input.
  std::string_view bytes() {
    const std::uint64_t size = number();
    if (size > in_.size()) throw std::out_of_range("a string is cut short");
    const std::string_view value = in_.substr(0, size);
    in_.remove_prefix(size);
    return value;
  }
  Window window();
  Record record();

 private:
  std::string_view in_;
};

}  // namespace lowtide
