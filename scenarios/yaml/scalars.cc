#include "lowtide/scenarios/yaml/scalars.h"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/yaml/duration.h"

namespace lowtide::scenarios::yaml {
namespace {

Schema literal(std::string json) {
  return [json = std::move(json)](Definitions&) { return json; };
}

Schema or_parameter(std::string json) {
  return either({literal(std::move(json)),
                 defined("parameter", literal(R"({"type": "string", "pattern": "\\$\\{"})"))});
}

/// Digits may be grouped as in 50_000.
template <class T>
Form<T> whole_number(T least, T most) {
  return {[least, most](const Node& node, T& value) {
            std::string digits = node.as_text();
            std::erase(digits, '_');
            if (digits.starts_with('+')) digits.erase(0, 1);
            const char* last = digits.data() + digits.size();
            const auto [end, error] = std::from_chars(digits.data(), last, value);
            if (error == std::errc() && end == last && value >= least && value <= most) return;
            node.refuse(fmt::format("{} is not a whole number from {} to {}", in_quotes(node.text),
                                    least, most));
          },
          [](T value) { return Node::of(std::to_string(value)); },
          defined("integer", or_parameter(R"({"type": "integer"})"))};
}

struct SpanRules {
  Micros unit_us = 1;
  bool negative = false;
  bool forever = false;
};

std::int64_t read_span(const Node& node, SpanRules rules) {
  Micros span_us = 0;
  try {
    span_us =
        rules.negative ? parse_signed_duration(node.as_text()) : parse_duration(node.as_text());
  } catch (const InputError& error) {
    node.refuse(replay::printable(error.what(), 200));
  }
  if (span_us == kForever && !rules.forever) node.refuse("this cannot be 'forever'");
  if (span_us % rules.unit_us != 0) node.refuse("event time counts whole milliseconds");
  return span_us / rules.unit_us;
}

Form<std::int64_t> span(SpanRules rules) {
  return {[rules](const Node& node, std::int64_t& value) { value = read_span(node, rules); },
          [rules](std::int64_t value) {
            return Node::of(replay::format_duration(value * rules.unit_us));
          },
          defined("duration", or_parameter(R"({"anyOf": [{"const": 0}, {"type": "string",
              "pattern": "^(forever|0|[-+]?inf|[-+]?([0-9.]+ *[A-Za-z]+ *)+)$"}]})"))};
}

}  // namespace

Form<std::string> text() {
  return {[](const Node& node, std::string& value) { value = node.as_text(); }, Node::of,
          defined("text", literal(R"({"type": ["string", "number", "boolean"]})"))};
}

Form<std::string> path() {
  Form<std::string> form = text();
  form.read = [](const Node& node, std::string& value) {
    if (node.as_text().find('\0') != std::string::npos) node.refuse("a path cannot hold a NUL");
    value = node.text.empty() ? "" : (std::filesystem::path(*node.folder) / node.text).string();
  };
  return form;
}

Form<bool> flag() {
  return {[](const Node& node, bool& value) {
            value = word_index(node, {"false", "true", "no", "yes", "off", "on"}) % 2 == 1;
          },
          [](bool value) { return Node::of(value ? "true" : "false"); },
          defined("flag", or_parameter(R"({"type": "boolean"})"))};
}

Form<std::int64_t> integer(std::int64_t least, std::int64_t most) {
  return whole_number(least, most);
}
Form<std::uint32_t> integer32(std::uint32_t least, std::uint32_t most) {
  return whole_number(least, most);
}
Form<std::uint64_t> natural() {
  return whole_number<std::uint64_t>(0, std::numeric_limits<std::uint64_t>::max());
}

Form<Micros> duration_us() { return span({}); }
Form<Micros> duration_or_forever_us() { return span({.forever = true}); }
Form<Micros> signed_duration_us() { return span({.negative = true}); }
Form<Millis> duration_ms() { return span({.unit_us = kMillisecond}); }
Form<Millis> signed_duration_ms() { return span({.unit_us = kMillisecond, .negative = true}); }

Form<Timestamp> timestamp() {
  const Form<Millis> finite = signed_duration_ms();
  return {[finite](const Node& node, Timestamp& value) {
            const std::string word = canonical(node.as_text());
            if (word == "-inf" || word == "-.inf") {
              value = kMinusInfinity;
            } else if (word == "+inf" || word == "inf" || word == ".inf") {
              value = kPlusInfinity;
            } else {
              finite.read(node, value);
            }
          },
          [finite](Timestamp value) {
            if (value <= kMinusInfinity) return Node::of("-inf");
            return value >= kPlusInfinity ? Node::of("+inf") : finite.write(value);
          },
          finite.schema};
}

Form<std::string> word_among(const std::vector<std::string_view>& words) {
  return {[words](const Node& node, std::string& word) { word = words[word_index(node, words)]; },
          Node::of, word_schema(words)};
}

Schema word_schema(std::vector<std::string_view> words) {
  return [words = std::move(words)](Definitions& definitions) {
    return or_parameter(fmt::format(R"({{"enum": ["{}"]}})", fmt::join(words, R"(",")")))(
        definitions);
  };
}

}  // namespace lowtide::scenarios::yaml
