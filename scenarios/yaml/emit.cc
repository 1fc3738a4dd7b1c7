// From Node to text that parses as the same Node.
#include <yaml-cpp/binary.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "lowtide/scenarios/yaml/node.h"

namespace lowtide::scenarios::yaml {
namespace {

bool is_ascii_line(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

bool survives_quoting(const std::string& text) {
  YAML::Emitter out;
  out << YAML::DoubleQuoted << text;
  try {
    return parse(out.c_str()).text == text;
  } catch (const Mistake&) {
    return false;
  }
}

void emit_text(YAML::Emitter& out, const std::string& text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "${") == 0) escaped += '$';
    escaped += text[at];
  }
  if (is_ascii_line(text) && text.find('?') == std::string::npos && !text.starts_with("---")) {
    out << escaped;
  } else if (survives_quoting(escaped)) {
    out << YAML::DoubleQuoted << escaped;
  } else {
    const std::vector<unsigned char> bytes(text.begin(), text.end());
    out << YAML::Binary(bytes.data(), bytes.size());
  }
}

std::size_t width_on_one_line(const Node& node) {
  std::size_t width = node.key.size() + node.text.size() + 4;
  for (const Node& child : node.children) width += width_on_one_line(child);
  return width;
}

void emit_node(YAML::Emitter& out, const Node& node, bool root) {
  constexpr std::size_t kLineWidth = 96;
  if (node.shape == Node::Shape::kText) return emit_text(out, node.text);
  const bool map = node.shape == Node::Shape::kMap;
  if (!root && width_on_one_line(node) <= kLineWidth) out << YAML::Flow;
  out << (map ? YAML::BeginMap : YAML::BeginSeq);
  for (const Node& child : node.children) {
    if (map) out << YAML::Key << child.key << YAML::Value;
    emit_node(out, child, false);
  }
  out << (map ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

std::string emit(const Node& root) {
  YAML::Emitter out;
  emit_node(out, root, true);
  return std::string(out.c_str()) + "\n";
}

}  // namespace lowtide::scenarios::yaml
