#include "python_adapter.h"

#include <nanobind/stl/string.h>

#include "bundle_handle.h"
#include "engine_values.h"

namespace lowtide::python {
namespace {

/// A failure is the one kind of answer that has a `transform`.
std::optional<UserError> failure_in(nb::handle answer) {
  if (answer.is_none() || nb::isinstance<nb::tuple>(answer) || !nb::hasattr(answer, "transform")) {
    return std::nullopt;
  }
  return UserError(nb::cast<std::string>(answer.attr("transform")),
                   nb::cast<std::string>(answer.attr("message")),
                   nb::cast<bool>(answer.attr("assertion")));
}

}  // namespace

void PythonAdapter::call(const std::function<nb::object()>& ask,
                         const std::function<void(nb::handle)>& read) {
  std::optional<UserError> failure;
  std::exception_ptr raised;
  world_.on_host_stack([&] {
    try {
      const nb::object answer = ask();
      failure = failure_in(answer);
      if (!failure && !answer.is_none()) read(answer);
    } catch (...) {
      raised = std::current_exception();
    }
  });
  if (raised) throw Raised{std::move(raised)};
  if (failure) throw UserError(*failure);
}

void PythonAdapter::tell(const char* method, beam::InstanceId instance) {
  call([&] { return stages_.attr(method)(instance); }, [](nb::handle) {});
}

std::optional<beam::Sleep> PythonAdapter::advance(const std::function<nb::object()>& ask) {
  std::optional<beam::Sleep> sleep;
  call(ask, [&sleep](nb::handle answer) {
    sleep = {nb::cast<Micros>(answer[0]), nb::cast<beam::StepId>(answer[1]),
             nb::cast<std::uint64_t>(answer[2]), nb::cast<std::uint64_t>(answer[3])};
  });
  return sleep;
}

std::optional<beam::Sleep> PythonAdapter::process(beam::InstanceId instance, StageId stage,
                                                  std::weak_ptr<beam::StageBundle> bundle) {
  return advance([&] { return stages_.attr("process")(instance, stage, BundleHandle(bundle)); });
}

std::optional<beam::Sleep> PythonAdapter::resume(beam::InstanceId instance) {
  return advance([&] { return stages_.attr("resume")(instance); });
}

Window PythonAdapter::map_window(StageId stage, std::uint32_t side_input, const Window& main) {
  Window side;
  call([&] { return stages_.attr("map_window")(stage, side_input, to_python(main)); },
       [&side](nb::handle answer) { side = window_from(answer); });
  return side;
}

std::vector<WindowFn::Merge> PythonAdapter::merge_windows(StageId stage,
                                                          const std::vector<Window>& windows) {
  std::vector<WindowFn::Merge> merges;
  const auto ask = [&] {
    nb::list open;
    for (const Window& window : windows) open.append(to_python(window));
    return stages_.attr("merge_windows")(stage, open);
  };
  call(ask, [&merges](nb::handle answer) {
    for (const nb::handle pair : answer) {
      WindowFn::Merge& merge = merges.emplace_back(WindowFn::Merge{{}, window_from(pair[1])});
      for (const nb::handle window : pair[0]) merge.from.push_back(window_from(window));
    }
  });
  return merges;
}

}  // namespace lowtide::python
