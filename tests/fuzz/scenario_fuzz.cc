// Any bytes are a scenario or an InputError. A scenario reads back as written, and is built or
// refused.
#include <cstdio>
#include <cstdlib>

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/format/format.h"
#include "lowtide/scenarios/run/assembly.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT
  using namespace lowtide::scenarios;
  Scenario scenario;
  try {
    scenario = read_scenario({.text = std::string(data, size)});
  } catch (const lowtide::InputError&) {
    return 0;
  }
  const std::string written = write_scenario(scenario);
  if (write_scenario(read_scenario({.text = written})) != written) {
    std::fputs(written.c_str(), stderr);
    std::abort();
  }
  for (Transform& transform : scenario.pipeline) {
    if (auto* file = std::get_if<kind::TextFile>(&transform.kind)) file->path.clear();
  }
  try {
    const Assembly assembly(scenario, true);
  } catch (const lowtide::InputError&) {  // Such as a source that only a real run can read.
    return 0;
  }
  return 0;
}
