// Carries out what a JVM says to the bundle that it runs.
#pragma once

#include "lowtide/beam/java/native/link.h"
#include "lowtide/beam/model/stage_bundle.h"

namespace lowtide::beam::java {

void serve_bundle(Link& link, StageBundle& bundle, FromJvm kind, Decoder& in);

}  // namespace lowtide::beam::java
