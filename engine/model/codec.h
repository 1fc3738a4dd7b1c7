// The engine's compact encoding for what it sends and stores: varints and sized strings.
#pragma once

#include <array>
#include <concepts>
#include <stdexcept>
#include <string_view>

#include "lowtide/engine/events/record.h"

namespace lowtide {

/// Appends to a string that must outlive it.
class Encoder {
 public:
  explicit Encoder(Bytes& out) : out_(out) {}

  Encoder& number(std::uint64_t value) {
    if (value >= 0x80) return numbers(value);
    out_.push_back(static_cast<char>(value));
    return *this;
  }
  Encoder& integer(std::int64_t value) { return number(unsigned_form(value)); }
  /// Each as by `integer` if its type is signed, and else as by `number`. It appends once.
  template <std::integral... Numbers>
  Encoder& numbers(Numbers... values) {
    std::array<char, kMostDigits * sizeof...(values)> digits;
    char* end = digits.data();
    ((end = put(end, values)), ...);
    out_.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
    return *this;
  }
  Encoder& bytes(std::string_view value) {
    number(value.size());
    if (!value.empty()) out_.append(value);
    return *this;
  }
  Encoder& window(const Window& value);
  Encoder& record(const Record& value);
  /// The same as `bytes(key).window(window).bytes(name)`.
  Encoder& cell(std::string_view key, const Window& window, std::string_view name);

 private:
  class Gatherer;
  static constexpr std::size_t kMostDigits = 10;

  template <std::integral Number>
  static std::uint64_t unsigned_form(Number value) {
    if constexpr (std::is_signed_v<Number>) {
      return (static_cast<std::uint64_t>(value) << 1) ^ (value < 0 ? ~std::uint64_t{0} : 0);
    } else {
      return value;
    }
  }
  template <std::integral Number>
  static char* put(char* out, Number value) {
    std::uint64_t rest = unsigned_form(value);
    for (; rest >= 0x80; rest >>= 7) *out++ = static_cast<char>(rest | 0x80);
    *out = static_cast<char>(rest);
    return out + 1;
  }

  Bytes& out_;
};

/// Reads what an Encoder wrote. Throws std::out_of_range rather than read past the end.
class Decoder {
 public:
  explicit Decoder(std::string_view in) : in_(in) {}

  bool done() const { return in_.empty(); }

  std::uint64_t number() {
    if (in_.empty() || static_cast<unsigned char>(in_.front()) >= 0x80) return long_number();
    const auto value = static_cast<unsigned char>(in_.front());
    in_.remove_prefix(1);
    return value;
  }
  std::uint32_t number32() { return static_cast<std::uint32_t>(number()); }
  std::int64_t integer() {
    const std::uint64_t value = number();
    return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
  }
  /// A view into the input.
  std::string_view bytes() {
    const std::uint64_t size = number();
    if (size > in_.size()) refuse("a string is cut short");
    const std::string_view value(in_.data(), size);
    in_.remove_prefix(size);
    return value;
  }
  Window window();
  Record record();
  /// The same, into a record that is as its default constructor left it.
  void record(Record& fresh);

 private:
  [[noreturn]] static void refuse(const char* why);
  std::uint64_t long_number();
  void window(Window& fresh);

  std::string_view in_;
};

}  // namespace lowtide
