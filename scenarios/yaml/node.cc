#include "lowtide/scenarios/yaml/node.h"

#include <algorithm>

#include "lowtide/replay/text/values.h"

namespace lowtide::scenarios::yaml {

const Node* Node::find(std::string_view wanted) const {
  const auto found = std::ranges::find_if(as_map(), [wanted](const Node& child) {
    return child.key.size() == wanted.size() && canonical(child.key) == wanted;
  });
  return found == children.end() ? nullptr : &*found;
}

void Node::add(std::string_view child_key, Node child) {
  child.key = child_key;
  children.push_back(std::move(child));
}

const std::string& Node::as_text() const {
  if (shape == Shape::kNothing) refuse("a value is missing (write \"\" for empty text)");
  if (shape != Shape::kText) refuse("expected a single value, not a list or a map");
  return text;
}

const std::vector<Node>& Node::as_list() const {
  if (shape == Shape::kText || shape == Shape::kMap) refuse("expected a list");
  return children;
}

const std::vector<Node>& Node::as_map() const {
  if (shape == Shape::kText) refuse("expected 'key: value' pairs, not " + in_quotes(text));
  if (shape == Shape::kList) refuse("expected 'key: value' pairs, not a list");
  return children;
}

void Node::refuse(const std::string& cause) const {
  throw Mistake{line, key.empty() ? cause : replay::printable(key) + ": " + cause};
}

}  // namespace lowtide::scenarios::yaml
