// A YAML document as a plain tree: aliases expanded, within the limits, each value with its line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

/// In lower case and with "-" for "_": the one spelling of a key or a fixed word.
std::string canonical(std::string_view word);
/// Safe to print, and in quotes.
std::string in_quotes(std::string_view text);
/// The word that `typed` is most likely a slip for, or nothing.
std::string_view nearest(std::string_view typed, const std::vector<std::string_view>& words);
/// "; did you mean 'x'?", or failing that, the words if there are few.
std::string suggestion(std::string_view typed, const std::vector<std::string_view>& words);

}  // namespace lowtide::scenarios::yaml
