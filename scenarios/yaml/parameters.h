// Puts a scenario's parameters, and the arguments that replace them, into its values.
#pragma once

#include "lowtide/scenarios/yaml/node.h"

namespace lowtide::scenarios::yaml {

/// Where relative paths start. It must outlive the nodes.
struct Folders {
  std::string of_scenario;
  std::string of_arguments;
};

/// Replaces each ${name}, and gives each value its folder. Throws a Mistake.
void apply_parameters(Node& root, const std::vector<std::string>& arguments,
                      const Folders& folders);

}  // namespace lowtide::scenarios::yaml
