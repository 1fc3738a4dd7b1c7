// A YAML document as a plain tree: aliases expanded, within the limits, each value with its line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lowtide/scenarios/yaml/spelling.h"

namespace lowtide::scenarios::yaml {

inline constexpr std::size_t kMostFileBytes = 4 << 20;
inline constexpr std::size_t kMostExpandedBytes = 16 << 20;
inline constexpr std::size_t kMostValues = 500000;
inline constexpr std::size_t kMostNesting = 64;

/// What is wrong with a scenario. Whoever knows the file's name turns it into an InputError.
struct Mistake {
  int line = 0;
  std::string cause{};
};

struct Node {
  enum class Shape : std::uint8_t { kNothing, kText, kList, kMap };

  static Node of(std::string text) { return {.shape = Shape::kText, .text = std::move(text)}; }

  /// The value of a key, however that is spelled, or null.
  const Node* find(std::string_view wanted) const;
  void add(std::string_view child_key, Node child);
  /// Each throws a Mistake if the node is of another shape. Nothing is an empty list or map.
  const std::string& as_text() const;
  const std::vector<Node>& as_list() const;
  const std::vector<Node>& as_map() const;
  /// Throws a Mistake that names the line and the key.
  [[noreturn]] void refuse(const std::string& cause) const;

  friend bool operator==(const Node&, const Node&) = default;

  Shape shape = Shape::kNothing;
  std::string key{};  ///< If its parent is a map.
  std::string text{};
  std::vector<Node> children{};
  int line = 0;
  bool binary = false;
  const std::string* folder = nullptr;  ///< Where a relative path in it starts.
};

/// Throws a Mistake.
Node parse(std::string_view text);
std::string emit(const Node& root);

}  // namespace lowtide::scenarios::yaml
