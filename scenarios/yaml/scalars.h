// The forms of single values.
#pragma once

#include "lowtide/engine/events/time.h"
#include "lowtide/scenarios/yaml/form.h"

namespace lowtide::scenarios::yaml {

inline constexpr std::int64_t kLeastInteger = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t kMostInteger = std::numeric_limits<std::int64_t>::max();

Form<std::string> text();
/// It is read as an absolute path, unless it is empty.
Form<std::string> path();
Form<bool> flag();

Form<std::int64_t> integer(std::int64_t least = kLeastInteger, std::int64_t most = kMostInteger);
Form<std::uint32_t> integer32(std::uint32_t least = 0, std::uint32_t most = kNoNode);
Form<std::uint64_t> natural();

Form<Micros> duration_us();
Form<Micros> duration_or_forever_us();
Form<Micros> signed_duration_us();
Form<Millis> duration_ms();
Form<Millis> signed_duration_ms();
Form<Timestamp> timestamp();

Schema word_schema(std::vector<std::string_view> words);

/// One of these words, in its one spelling.
Form<std::string> word_among(const std::vector<std::string_view>& words);

/// An enumeration, whose values from 0 have these names.
template <class Enum>
Form<Enum> one_of(const std::vector<std::string_view>& words) {
  return {[words](const Node& node, Enum& value) {
            value = static_cast<Enum>(word_index(node, words));
          },
          [words](Enum value) {
            return Node::of(std::string(words.at(static_cast<std::size_t>(value))));
          },
          word_schema(words)};
}

}  // namespace lowtide::scenarios::yaml
