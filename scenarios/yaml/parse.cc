// From text to Node. The tree is built from the parser's events, so that the limits apply
// before an alias is expanded.
#include <fmt/format.h>
#include <yaml-cpp/binary.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/yaml/node.h"

namespace lowtide::scenarios::yaml {
namespace {

using Shape = Node::Shape;

class TreeBuilder final : public YAML::EventHandler {
 public:
  Node take() { return std::exchange(root_, {}); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish({.line = mark.line + 1}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node{.shape = Shape::kText, .text = value, .line = mark.line + 1};
    if (tag == "tag:yaml.org,2002:binary") {
      // yaml-cpp 0.7 reads outside its table for any other byte.
      const bool ascii = std::ranges::all_of(value, [](unsigned char c) { return c < 0x80; });
      const std::vector<unsigned char> bytes = YAML::DecodeBase64(ascii ? value : "");
      if (bytes.empty() && !value.empty()) node.refuse("this is not base64");
      node.text.assign(bytes.begin(), bytes.end());
      node.binary = true;
    } else if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      node.refuse("the tag " + in_quotes(tag) + " means nothing here; put text with '!' in quotes");
    }
    finish(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw Mistake{mark.line + 1, "an alias stands inside its anchor"};
    for (const Node& child : found->second.children) count_all(child, open_.size() + 1, mark);
    finish(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Shape::kList, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Shape::kMap, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key{};
  };

  void open(Shape shape, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({{.shape = shape, .line = mark.line + 1}, anchor});
    check_depth(open_.size(), mark.line + 1);
  }

  void close() {
    Open last = std::move(open_.back());
    open_.pop_back();
    if (last.node.shape == Shape::kMap) settle_keys(last.node);
    finish(std::move(last.node), last.anchor);
  }

  /// Refuses a repeated key, and adds what "<<" merges in.
  static void settle_keys(Node& map) {
    std::set<std::string> keys;
    std::vector<Node> merged;
    for (Node& child : std::exchange(map.children, {})) {
      if (!keys.insert(child.key).second) child.refuse("this key is given twice");
      if (child.key != "<<") {
        map.children.push_back(std::move(child));
      } else {
        merged = child.shape == Shape::kList ? child.children : std::vector{child};
      }
    }
    for (const Node& other : merged) {
      for (const Node& child : other.as_map()) {
        if (keys.insert(child.key).second) map.children.push_back(child);
      }
    }
  }

  void finish(Node node, YAML::anchor_t anchor) {
    count(node, node.line);
    if (anchor != YAML::NullAnchor) {
      // Anchors within anchors would otherwise multiply what is kept.
      count_all(node, 0, {});
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.shape == Shape::kList) {
      parent.node.children.push_back(std::move(node));
    } else if (!parent.key) {
      if (node.shape != Shape::kText) node.refuse("a key must be a word");
      parent.key = std::move(node);
    } else {
      node.line = parent.key->line;
      parent.node.add(parent.key->text, std::move(node));
      parent.key.reset();
    }
  }

  void count(const Node& node, int line) {
    bytes_ += node.text.size() + node.key.size();
    if (++values_ <= kMostValues && bytes_ <= kMostExpandedBytes) return;
    throw Mistake{line, fmt::format("with its aliases expanded, the scenario is over the limit of "
                                    "{} values or {} MiB",
                                    kMostValues, kMostExpandedBytes >> 20)};
  }

  void count_all(const Node& node, std::size_t depth, const YAML::Mark& mark) {
    const int line = std::max(node.line, mark.line + 1);
    count(node, line);
    check_depth(depth, line);
    for (const Node& child : node.children) count_all(child, depth + 1, mark);
  }

  static void check_depth(std::size_t depth, int line) {
    if (depth <= kMostNesting) return;
    throw Mistake{line, fmt::format("the nesting is over the limit of {} levels", kMostNesting)};
  }

  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

/// The parser scans a whole bracketed value before it gives its first event, so a text that would
/// exhaust memory must be refused before it starts.
void check_size(std::string_view text) {
  if (text.size() > kMostFileBytes) {
    throw Mistake{1, fmt::format("the file is over the limit of {} MiB", kMostFileBytes >> 20)};
  }
  const auto marks = std::ranges::count_if(
      text, [](char c) { return std::string_view("[]{},:?").find(c) != std::string_view::npos; });
  if (static_cast<std::size_t>(marks) > 2 * kMostValues) {
    throw Mistake{1, fmt::format("the scenario is over the limit of {} values", kMostValues)};
  }
}

/// The parser knows LF and CRLF. Where there are NUL bytes, a 0x0d may be half of a character.
std::string with_known_line_ends(std::string text) {
  if (text.find('\0') != std::string::npos) return text;
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

/// The parser's words, and whichever of the usual reasons for them the text shows.
std::string syntax_cause(std::string_view text, const YAML::Exception& error) {
  std::string cause = "this is not valid YAML: " + replay::printable(error.msg, 200);
  for (const auto& [sign, advice] : {std::pair{"\n\t", " (indent with spaces, not tabs)"},
                                     {"\u00a0", " (the file has no-break spaces; use plain ones)"},
                                     {"```", " (remove the ``` lines around it)"}}) {
    if (text.find(sign) != std::string_view::npos) cause += advice;
  }
  return cause;
}

}  // namespace

Node parse(std::string_view text) {
  check_size(text);
  std::istringstream stream(with_known_line_ends(std::string(text)));
  TreeBuilder builder;
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    Node root = builder.take();
    parser.HandleNextDocument(builder);
    const Node second = builder.take();
    if (second.shape != Shape::kNothing || parser) {
      throw Mistake{std::max(1, second.line), "a file holds one scenario, and here is more"};
    }
    return root;
  } catch (const YAML::Exception& error) {
    throw Mistake{std::max(1, error.mark.line + 1), syntax_cause(text, error)};
  }
}

}  // namespace lowtide::scenarios::yaml
