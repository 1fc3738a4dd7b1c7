// Runs written in C++, as inputs to the commands. With these, a binary of one's own has the whole
// command line:
//
//   Programs programs({{"orders", run_orders}});
//   return run_command_line({argv + 1, argv + argc}, {&programs});  // ./mine sweep orders
#pragma once

#include "lowtide/scenarios/driver/frontend.h"
#include "lowtide/scenarios/driver/simulation.h"

namespace lowtide::tools {

/// Starts and runs its jobs, and reports a wrong result to the simulation. It is called afresh for
/// each run, and must keep nothing from one to the next.
using Program = std::function<void(scenarios::Simulation&)>;

class Programs final : public scenarios::Frontend {
 public:
  explicit Programs(std::map<std::string, Program> by_name) : by_name_(std::move(by_name)) {}

  std::string kind() const override { return "program"; }
  bool accepts(const std::string& name) const override { return by_name_.contains(name); }
  replay::RunSpec load(const std::string& name, const std::vector<std::string>& arguments) override;
  replay::Outcome run(const replay::RunSpec& spec, replay::TraceSink* sink) override;

 private:
  std::map<std::string, Program> by_name_;
};

}  // namespace lowtide::tools
