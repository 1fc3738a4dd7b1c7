// Json, over nlohmann's.
#include "lowtide/tools/cli/json.h"

#include <nlohmann/json.hpp>

#include "lowtide/tools/cli/escape.h"

namespace lowtide::tools {

Json::Json() : value_(std::make_unique<nlohmann::ordered_json>()) {}
Json::Json(bool value) : Json() { *value_ = value; }
Json::Json(double value) : Json() { *value_ = value; }
Json::Json(std::string_view text) : Json() { *value_ = valid_utf8(text); }
Json::Json(const Json& other) : Json() { *value_ = *other.value_; }
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_.swap(other.value_);
  return *this;
}

Json Json::of_signed(std::int64_t value) {
  Json result;
  *result.value_ = value;
  return result;
}

Json Json::of_unsigned(std::uint64_t value) {
  Json result;
  *result.value_ = value;
  return result;
}

Json Json::object() {
  Json result;
  *result.value_ = nlohmann::ordered_json::object();
  return result;
}

Json Json::array() {
  Json result;
  *result.value_ = nlohmann::ordered_json::array();
  return result;
}

Json& Json::set(std::string_view key, Json value) {
  (*value_)[valid_utf8(key)] = std::move(*value.value_);
  return *this;
}

Json& Json::push(Json value) {
  value_->push_back(std::move(*value.value_));
  return *this;
}

std::string Json::dump(int indent) const { return value_->dump(indent); }

}  // namespace lowtide::tools
