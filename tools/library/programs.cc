// Finds a program by its name, and gives it a simulation.
#include "lowtide/tools/library/programs.h"

#include "lowtide/engine/events/errors.h"

namespace lowtide::tools {

replay::RunSpec Programs::load(const std::string& name, const std::vector<std::string>& arguments) {
  if (!arguments.empty()) throw InputError(name + " takes nothing after --");
  return {.input = {.kind = kind(), .path = name}};
}

replay::Outcome Programs::run(const replay::RunSpec& spec, replay::TraceSink* sink) {
  const auto program = by_name_.find(spec.input.path);
  if (program == by_name_.end()) throw InputError("no program here is named " + spec.input.path);
  scenarios::Simulation simulation(spec, sink);
  program->second(simulation);
  return simulation.finish();
}

}  // namespace lowtide::tools
