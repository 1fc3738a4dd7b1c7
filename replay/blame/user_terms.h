// Puts the names of steps, and the blame that uses them, in the terms of the user's own code.
#pragma once

#include "lowtide/replay/outcome.h"

namespace lowtide::replay {

/// Whether the step is the transform, or a part of it.
bool is_part_of(std::string_view step, std::string_view transform);

/// The transform that is or holds the step. Null if there is none.
const UserTransform* holder_of(std::string_view step, const std::vector<UserTransform>& transforms);

/// Names the user's transform in place of one of Beam's steps within it, and says which step that
/// was. Without a line of its own, the blame gets the one that applied the transform.
void put_in_user_terms(Blame& blame, const std::vector<UserTransform>& transforms);

}  // namespace lowtide::replay
