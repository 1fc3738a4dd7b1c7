// From the entity of a choice back to the transform that it is about.
#pragma once

#include <optional>
#include <span>

#include "lowtide/engine/events/job.h"

namespace lowtide::replay {

/// Otherwise the entity is a stage's number.
constexpr bool is_transform_key(std::uint32_t entity) { return entity >> 31U != 0; }

struct KeyedTransform {
  StageId stage = 0;
  std::string_view name;  ///< Into the stages.
};

/// The first stage that holds the transform.
inline std::optional<KeyedTransform> find_transform(std::uint32_t key,
                                                    std::span<const StageInfo> stages) {
  for (StageId id = 0; id < stages.size(); ++id) {
    if (transform_key(stages[id].label) == key) return KeyedTransform{id, stages[id].label};
    for (const std::string& member : stages[id].members) {
      if (transform_key(member) == key) return KeyedTransform{id, member};
    }
  }
  return std::nullopt;
}

}  // namespace lowtide::replay
