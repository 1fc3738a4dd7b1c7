// A JSON value to be written. It keeps the JSON library, which is slow to compile, in one file.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace lowtide::tools {

class Json {
 public:
  Json();  ///< null
  // NOLINTBEGIN(google-explicit-constructor): values are meant to convert.
  Json(bool value);
  Json(double value);
  template <std::signed_integral T>
  Json(T value) : Json(of_signed(value)) {}
  template <std::unsigned_integral T>
  Json(T value) : Json(of_unsigned(value)) {}
  /// Bytes that are not UTF-8 are written as the four characters \xNN.
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  // NOLINTEND(google-explicit-constructor)

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json object();
  static Json array();
  template <typename Range>
  static Json array_of(const Range& values) {
    Json result = array();
    for (const auto& value : values) result.push(value);
    return result;
  }
  template <typename Map>
  static Json object_of(const Map& entries) {
    Json result = object();
    for (const auto& [key, value] : entries) result.set(key, value);
    return result;
  }

  /// Keys keep the order in which they were first set.
  Json& set(std::string_view key, Json value);
  Json& push(Json value);

  /// On one line, unless `indent` is given.
  std::string dump(int indent = -1) const;

 private:
  static Json of_signed(std::int64_t value);
  static Json of_unsigned(std::uint64_t value);

  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace lowtide::tools
