// The only way from the engine's fibers into Python, which must never run on a fiber's stack.
#pragma once

#include <nanobind/nanobind.h>

#include "lowtide/beam/model/adapter.h"
#include "lowtide/sim/world.h"

namespace lowtide::python {

/// Passes the model's calls to `stages`: see `Stages` in the module's stub.
class PythonAdapter final : public beam::Adapter {
 public:
  /// Unwinds a fiber after Python has raised. It is no `std::exception`, or the engine would take
  /// it for the user's and retry.
  struct Raised {
    std::exception_ptr error;
  };

  PythonAdapter(sim::World& world, nanobind::handle stages) : world_(world), stages_(stages) {}

  std::optional<beam::Sleep> process(beam::InstanceId instance, StageId stage,
                                     std::weak_ptr<beam::StageBundle> bundle) override;
  std::optional<beam::Sleep> resume(beam::InstanceId instance) override;
  void finalize(beam::InstanceId instance) override { tell("finalize", instance); }
  void close(beam::InstanceId instance) override { tell("close", instance); }
  void discard(beam::InstanceId instance) override { tell("discard", instance); }
  Window map_window(StageId stage, std::uint32_t side_input, const Window& main) override;
  std::vector<WindowFn::Merge> merge_windows(StageId stage,
                                             const std::vector<Window>& windows) override;

 private:
  /// Gives the answer of `ask` to `read`. Throws UserError if it is a failure.
  void call(const std::function<nanobind::object()>& ask,
            const std::function<void(nanobind::handle)>& read);
  std::optional<beam::Sleep> advance(const std::function<nanobind::object()>& ask);
  void tell(const char* method, beam::InstanceId instance);

  sim::World& world_;
  nanobind::handle stages_;
};

}  // namespace lowtide::python
