// How a type is written in a scenario. One description gives its reader, its writer and its part of
// the JSON Schema, so that the three cannot disagree.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "lowtide/scenarios/yaml/node.h"

namespace lowtide::scenarios::yaml {

/// The schema's "$defs", as JSON by name.
using Definitions = std::map<std::string, std::string>;
using Schema = std::function<std::string(Definitions&)>;

template <class T>
struct Form {
  std::function<void(const Node&, T&)> read;  ///< Throws a Mistake.
  std::function<Node(const T&)> write;
  Schema schema;
};

/// Refers to a schema by name. `make` is called once, and may refer to the name itself.
Schema defined(std::string name, Schema make);
Schema either(std::vector<Schema> schemas);
Schema array_of(Schema item);

/// The keys of one map, on one pass over it: to read it, to write it, or to give its schema.
class Fields {
 public:
  using Describe = std::function<void(Fields&)>;

  static void read(const Node& map, const Describe& describe);
  /// Leaves out the optional keys that are as `describe_defaults` has them.
  static Node write(const Describe& describe, const Describe& describe_defaults);
  static std::string schema(Definitions& definitions, const Describe& describe);

  template <class T>
  void required(std::string_view key, T& value, const Form<T>& form) {
    visit(key, true, value, form);
  }
  template <class T>
  void optional(std::string_view key, T& value, const Form<T>& form) {
    visit(key, false, value, form);
  }
  template <class T>
  void optional(std::string_view key, std::optional<T>& value, const Form<T>& form) {
    if (const Node* node = declare(key, false, form.schema)) form.read(*node, *(value = T{}));
    if (pass_ == Pass::kWrite && value) written_.add(key, form.write(*value));
  }
  /// An optional key that is a mistake unless it `applies`: unless this is one of `cases`.
  template <class T>
  void only_if(bool applies, std::string_view key, T& value, const Form<T>& form,
               const std::string& cases) {
    if (applies || !writing() || of_defaults_) optional(key, value, form);
    check(applies || !has(key), in_quotes(key) + " is only for " + cases);
  }
  /// A key whose value must be this word, and which chose the other keys.
  void tag(std::string_view key, std::string_view word);

  /// While reading, refuses the map with this cause unless `holds`.
  void check(bool holds, const std::string& cause);
  bool reading() const { return pass_ == Pass::kRead; }
  bool writing() const { return pass_ == Pass::kWrite; }
  /// While reading, whether the map has this key.
  bool has(std::string_view key) const { return reading() && map_->find(key) != nullptr; }
  /// While reading, where the map begins.
  int line() const { return reading() ? map_->line : 0; }

 private:
  enum class Pass : std::uint8_t { kRead, kWrite, kSchema };
  explicit Fields(Pass pass) : pass_(pass) {}

  template <class T>
  void visit(std::string_view key, bool needed, T& value, const Form<T>& form) {
    if (const Node* node = declare(key, needed, form.schema)) form.read(*node, value);
    if (pass_ == Pass::kWrite) written_.add(key, form.write(value));
  }
  /// While reading, gives the key's value if there is one.
  const Node* declare(std::string_view key, bool needed, const Schema& form_schema);
  void refuse_mistakes() const;

  Pass pass_;
  bool of_defaults_ = false;
  std::vector<std::string_view> keys_;
  std::vector<std::string_view> required_;
  const Node* map_ = nullptr;
  std::string failed_check_;
  Node written_{.shape = Node::Shape::kMap};
  Definitions* definitions_ = nullptr;
  std::vector<std::string> properties_;
};

/// A map. `describe(Fields&, T&)` names its keys.
template <class T, class F>
Form<T> object(F describe) {
  return {[describe](const Node& node, T& value) {
            Fields::read(node, [&](Fields& fields) { describe(fields, value); });
          },
          [describe](T value) {
            T defaults{};
            return Fields::write([&](Fields& fields) { describe(fields, value); },
                                 [&](Fields& fields) { describe(fields, defaults); });
          },
          [describe](Definitions& definitions) {
            T blank{};
            return Fields::schema(definitions, [&](Fields& fields) { describe(fields, blank); });
          }};
}

/// The position of a node's text among `words`. Throws a Mistake.
std::size_t word_index(const Node& node, const std::vector<std::string_view>& words);
/// The same for the key "kind" of a map.
std::size_t kind_index(const Node& map, const std::vector<std::string_view>& words);

/// A map whose key "kind" decides its other keys.
template <class T>
struct Kinds {
  std::vector<std::string_view> names;
  std::function<T(std::size_t index)> blank;
  std::function<std::size_t(const T&)> index_of;
  /// It must call `fields.tag("kind", ...)`.
  std::function<void(Fields&, T&)> describe;
};

template <class T>
Form<T> one_kind_of(const Kinds<T>& kinds) {
  return {[kinds](const Node& node, T& value) {
            value = kinds.blank(kind_index(node, kinds.names));
            Fields::read(node, [&](Fields& fields) { kinds.describe(fields, value); });
          },
          [kinds](T value) {
            T defaults = kinds.blank(kinds.index_of(value));
            return Fields::write([&](Fields& fields) { kinds.describe(fields, value); },
                                 [&](Fields& fields) { kinds.describe(fields, defaults); });
          },
          [kinds](Definitions& definitions) {
            std::vector<Schema> each;
            for (std::size_t index = 0; index < kinds.names.size(); ++index) {
              each.emplace_back([&kinds, index](Definitions& inner) {
                T blank = kinds.blank(index);
                return Fields::schema(inner,
                                      [&](Fields& fields) { kinds.describe(fields, blank); });
              });
            }
            return either(each)(definitions);
          }};
}

template <class T>
Form<std::vector<T>> list_of(const Form<T>& item) {
  return {[item](const Node& node, std::vector<T>& values) {
            values.clear();
            for (const Node& child : node.as_list()) item.read(child, values.emplace_back());
          },
          [item](const std::vector<T>& values) {
            Node list{.shape = Node::Shape::kList};
            for (const T& value : values) list.children.push_back(item.write(value));
            return list;
          },
          array_of(item.schema)};
}

/// A list, or one item without the brackets.
template <class T>
Form<std::vector<T>> one_or_more(const Form<T>& item) {
  const Form<std::vector<T>> list = list_of(item);
  return {[item, list](const Node& node, std::vector<T>& values) {
            if (node.shape == Node::Shape::kList) return list.read(node, values);
            values.assign(1, T{});
            item.read(node, values.front());
          },
          [item, list](const std::vector<T>& values) {
            return values.size() == 1 ? item.write(values.front()) : list.write(values);
          },
          either({item.schema, list.schema})};
}

/// Reads a value as if it stood in a map under `key`, which no message then mentions.
void read_as_map(const Node& node, std::string_view key,
                 const std::function<void(const Node&)>& read);

/// Lets a single value stand for a map that has only `key`.
template <class T>
Form<T> or_just(std::string_view key, Schema value_schema, const Form<T>& full) {
  return {[key, full](const Node& node, T& value) {
            if (node.shape == Node::Shape::kMap) return full.read(node, value);
            read_as_map(node, key, [&](const Node& map) { full.read(map, value); });
          },
          [key, full](const T& value) {
            const Node map = full.write(value);
            const bool alone = map.children.size() == 1 && map.children.front().key == key;
            return alone ? Node::of(map.children.front().text) : map;
          },
          either({std::move(value_schema), full.schema})};
}

}  // namespace lowtide::scenarios::yaml
