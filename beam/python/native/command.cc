// The `lowtide` command with a frontend for Beam programs, each of which runs in a fork server.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <map>
#include <tuple>

#include "bindings.h"
#include "lowtide/beam/host/program_input.h"
#include "lowtide/beam/java/native/command.h"
#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/process/run_channel.h"
#include "lowtide/tools/cli/command_line.h"

namespace lowtide::python {
namespace {

namespace nb = nanobind;

using beam::kProgramStartUs;

/// File names and arguments need not be UTF-8, so they cross as bytes.
nb::bytes os_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

std::vector<std::string> os_strings(nb::handle list) {
  std::vector<std::string> strings;
  for (const nb::handle item : list) {
    const auto bytes = nb::cast<nb::bytes>(item);
    strings.emplace_back(bytes.c_str(), bytes.size());
  }
  return strings;
}

class ProgramFrontend final : public scenarios::Frontend {
 public:
  explicit ProgramFrontend(nb::object host) : host_(std::move(host)) {}

  std::string kind() const override { return beam::kProgramKind; }

  bool accepts(const std::string& path) const override { return tools::is_python_input(path); }

  replay::RunSpec load(const std::string& path,
                       const std::vector<std::string>& arguments) override {
    const std::vector<std::string> sources = os_strings(ask("sources", os_bytes(path)));
    return {.input = beam::program_input(path, arguments, sources),
            .plan = {.start_us = kProgramStartUs}};
  }

  void prepare(const replay::Input& input) override {
    server_for(input, input.feed_start_us.value_or(kProgramStartUs));
  }

  replay::Outcome run(const replay::RunSpec& spec, replay::TraceSink* sink) override {
    return replay::request_run(server_for(spec.input, spec.plan.start_us), spec, sink,
                               {.debugger = debug_});
  }

  const replay::Descriptor* pausing_server(const replay::RunSpec& spec) override {
    return &server_for(spec.input, spec.plan.start_us);
  }

  bool debug_failures() override { return debug_ = true; }
  bool hosts_programs() const override { return true; }

 private:
  template <typename... Args>
  nb::object ask(const char* method, Args&&... args) {
    try {
      return host_.attr(method)(std::forward<Args>(args)...);
    } catch (const nb::python_error& error) {
      if (!error.matches(nb::module_::import_("lowtide._native").attr("InputError"))) throw;
      throw InputError(nb::str(error.value()).c_str());
    }
  }

  const replay::Descriptor& server_for(const replay::Input& input, Micros start_us) {
    beam::check_sources(input);
    const auto key = std::tuple(input.directory, input.path, input.arguments, start_us,
                                input.offline, input.allowed_hosts);
    if (const auto known = servers_.find(key); known != servers_.end()) return known->second;
    nb::list arguments;
    for (const std::string& argument : input.arguments) arguments.append(os_bytes(argument));
    const int socket = nb::cast<int>(
        ask("serve", os_bytes(input.directory), os_bytes(input.path), arguments, start_us));
    return servers_.try_emplace(key, socket).first->second;
  }

  nb::object host_;
  std::map<std::tuple<std::string, std::string, std::vector<std::string>, Micros, bool,
                      std::vector<std::string>>,
           replay::Descriptor>
      servers_;
  bool debug_ = false;
};

}  // namespace

void bind_command(nb::module_& module) {
  module.attr("PROGRAM_START_US") = kProgramStartUs;
  module.def("run_command_line", [](nb::handle arguments, nb::object host) {
    ProgramFrontend frontend(std::move(host));
    return beam::java::run_command_line(os_strings(arguments), {&frontend});
  });
}

}  // namespace lowtide::python
