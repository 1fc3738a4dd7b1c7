#include "lowtide/replay/blame/user_terms.h"

#include <fmt/format.h>

#include "lowtide/replay/blame/causes.h"

namespace lowtide::replay {

bool is_part_of(std::string_view step, std::string_view transform) {
  return step.starts_with(transform) &&
         (step.size() == transform.size() || step[transform.size()] == '/');
}

// A label may itself hold a "/", so the longest name wins.
const UserTransform* holder_of(std::string_view step,
                               const std::vector<UserTransform>& transforms) {
  const UserTransform* holder = nullptr;
  for (const UserTransform& transform : transforms) {
    if (!is_part_of(step, transform.name)) continue;
    if (holder == nullptr || transform.name.size() > holder->name.size()) holder = &transform;
  }
  return holder;
}

void put_in_user_terms(Blame& blame, const std::vector<UserTransform>& transforms) {
  const UserTransform* holder = holder_of(blame.transform, transforms);
  if (holder == nullptr) return;
  if (holder->name != blame.transform && blame.cause != cause::kAssertionFailed) {
    blame.detail += fmt::format("\nThis is in '{}', a step that Beam makes of this transform.",
                                blame.transform.substr(holder->name.size() + 1));
  }
  blame.transform = holder->name;
  if (blame.line != 0) return;
  blame.file = holder->file;
  blame.line = holder->line;
}

}  // namespace lowtide::replay
