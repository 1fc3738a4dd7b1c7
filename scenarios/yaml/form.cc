#include "lowtide/scenarios/yaml/form.h"

#include <fmt/format.h>

#include <algorithm>

namespace lowtide::scenarios::yaml {
namespace {

bool is_among(std::string_view word, const std::vector<std::string_view>& words) {
  return std::ranges::find(words, word) != words.end();
}

[[noreturn]] void refuse_key(const Node& child, const std::vector<std::string_view>& known) {
  throw Mistake{child.line, "unknown key " + in_quotes(child.key) + suggestion(child.key, known)};
}

/// A key that is missing is most often there, misspelled.
[[noreturn]] void refuse_missing(const Node& map, std::string_view key,
                                 const std::vector<std::string_view>& known) {
  for (const Node& child : map.children) {
    if (!is_among(canonical(child.key), known) && !nearest(child.key, {key}).empty()) {
      refuse_key(child, {key});
    }
  }
  map.refuse("the key " + in_quotes(key) + " is missing");
}

}  // namespace

Schema defined(std::string name, Schema make) {
  return [name = std::move(name), make = std::move(make)](Definitions& definitions) {
    if (definitions.try_emplace(name).second) definitions[name] = make(definitions);
    return fmt::format(R"({{"$ref": "#/$defs/{}"}})", name);
  };
}

Schema either(std::vector<Schema> schemas) {
  return [schemas = std::move(schemas)](Definitions& definitions) {
    std::vector<std::string> each;
    each.reserve(schemas.size());
    for (const Schema& schema : schemas) each.push_back(schema(definitions));
    return fmt::format(R"({{"anyOf": [{}]}})", fmt::join(each, ","));
  };
}

Schema array_of(Schema item) {
  return [item = std::move(item)](Definitions& definitions) {
    return fmt::format(R"({{"type": "array", "items": {}}})", item(definitions));
  };
}

void Fields::read(const Node& map, const Describe& describe) {
  map.as_map();
  Fields fields(Pass::kRead);
  fields.map_ = &map;
  describe(fields);
  fields.refuse_mistakes();
}

Node Fields::write(const Describe& describe, const Describe& describe_defaults) {
  Fields fields(Pass::kWrite);
  describe(fields);
  Fields defaults(Pass::kWrite);
  defaults.of_defaults_ = true;
  describe_defaults(defaults);
  std::erase_if(fields.written_.children, [&](const Node& child) {
    const Node* usual = defaults.written_.find(child.key);
    return usual != nullptr && *usual == child && !is_among(child.key, fields.required_);
  });
  return fields.written_;
}

std::string Fields::schema(Definitions& definitions, const Describe& describe) {
  Fields fields(Pass::kSchema);
  fields.definitions_ = &definitions;
  describe(fields);
  const std::string required =
      fields.required_.empty()
          ? ""
          : fmt::format(R"("required": ["{}"],)", fmt::join(fields.required_, R"(",")"));
  return fmt::format(
      R"({{"type": "object", "properties": {{{}}}, {} "additionalProperties": false}})",
      fmt::join(fields.properties_, ","), required);
}

void Fields::tag(std::string_view key, std::string_view word) {
  declare(key, true, [word](Definitions&) { return fmt::format(R"({{"const": "{}"}})", word); });
  if (pass_ == Pass::kWrite) written_.add(key, Node::of(std::string(word)));
}

void Fields::check(bool holds, const std::string& cause) {
  if (!holds && failed_check_.empty()) failed_check_ = cause;
}

const Node* Fields::declare(std::string_view key, bool needed, const Schema& form_schema) {
  keys_.push_back(key);
  if (needed) required_.push_back(key);
  if (pass_ == Pass::kSchema) {
    properties_.push_back(fmt::format(R"("{}": {})", key, form_schema(*definitions_)));
  }
  return reading() ? map_->find(key) : nullptr;
}

void Fields::refuse_mistakes() const {
  for (const Node& child : map_->children) {
    const std::string key = canonical(child.key);
    if (!is_among(key, keys_)) refuse_key(child, keys_);
    if (map_->find(key) != &child) child.refuse("this key is given twice");
  }
  for (const std::string_view key : required_) {
    if (map_->find(key) == nullptr) refuse_missing(*map_, key, keys_);
  }
  if (!failed_check_.empty()) map_->refuse(failed_check_);
}

void read_as_map(const Node& node, std::string_view key,
                 const std::function<void(const Node&)>& read) {
  Node map{.shape = Node::Shape::kMap, .key = node.key, .line = node.line};
  map.add(key, node);
  try {
    read(map);
  } catch (const Mistake& mistake) {
    if (!mistake.cause.starts_with(std::string(key) + ": ")) throw;
    node.refuse(mistake.cause.substr(key.size() + 2));
  }
}

std::size_t word_index(const Node& node, const std::vector<std::string_view>& words) {
  const auto found = std::ranges::find(words, canonical(node.as_text()));
  if (found == words.end()) {
    node.refuse("unknown value " + in_quotes(node.text) + suggestion(node.text, words));
  }
  return static_cast<std::size_t>(found - words.begin());
}

std::size_t kind_index(const Node& map, const std::vector<std::string_view>& words) {
  const Node* kind = map.find("kind");
  if (kind == nullptr) refuse_missing(map, "kind", {});
  return word_index(*kind, words);
}

}  // namespace lowtide::scenarios::yaml
