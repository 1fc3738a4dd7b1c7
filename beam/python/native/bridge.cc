#include "bridge.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <utility>

#include "bundle_handle.h"
#include "engine_values.h"

namespace lowtide::python {
namespace {

/// Unwinds a fiber after Python has raised. It is no `std::exception`, or the engine would take it
/// for the user's and retry.
struct PythonRaised {};

/// A program has few bundles, and faults too seldom strike the one whose side effect is not
/// idempotent. So any bundle may also be run again, once.
constexpr ChoiceSite kBundleRetrySite("bundle-retry");

/// A failure is the one kind of answer that has a `transform`.
std::optional<UserError> failure_in(nb::handle answer) {
  if (answer.is_none() || !nb::hasattr(answer, "transform")) return std::nullopt;
  return UserError(nb::cast<std::string>(answer.attr("transform")),
                   nb::cast<std::string>(answer.attr("message")),
                   nb::cast<bool>(answer.attr("assertion")));
}

}  // namespace

class Bridge::PythonProcessor final : public Processor {
 public:
  PythonProcessor(std::shared_ptr<Bridge> bridge, StageId stage)
      : bridge_(std::move(bridge)), stage_(stage), instance_(++bridge_->instances_) {}
  ~PythonProcessor() override { bridge_->discarded_.push_back(instance_); }
  PythonProcessor(const PythonProcessor&) = delete;
  PythonProcessor& operator=(const PythonProcessor&) = delete;

  void process(Bundle& bundle) override {
    const std::shared_ptr<Bundle> lease(&bundle, [](Bundle* /*not_owned*/) {});
    std::optional<Micros> sleep_us = advance(
        [&] { return bridge_->stages_.attr("process")(instance_, stage_, BundleHandle(lease)); });
    while (sleep_us) {
      bundle.sleep(*sleep_us);
      sleep_us = advance([&] { return bridge_->stages_.attr("resume")(instance_); });
    }
    const bool is_retry = bridge_->retrying_.erase(bundle.place()) != 0;
    if (!is_retry && bundle.choose(kBundleRetrySite, 2) != 0) {
      bridge_->retrying_.insert(bundle.place());
      throw TransientError("bundle-retry");
    }
  }
  void finalize() override {
    bridge_->call([&] { return bridge_->stages_.attr("finalize")(instance_); });
  }
  void close() override {
    bridge_->call([&] { return bridge_->stages_.attr("close")(instance_); });
  }

 private:
  /// Runs the bundle until it ends, or until it wants to sleep for the span returned.
  std::optional<Micros> advance(const std::function<nb::object()>& step) {
    std::optional<Micros> sleep_us;
    const bool served = bridge_->call([&] {
      nb::object answer = step();
      if (nb::isinstance<nb::int_>(answer)) sleep_us = nb::cast<Micros>(answer);
      return answer;
    });
    if (!served) throw BundleAborted{};
    return sleep_us;
  }

  std::shared_ptr<Bridge> bridge_;
  StageId stage_;
  std::uint64_t instance_;
};

/// Grouping only ever merges: Beam's SDK has assigned the windows, and maps them for side inputs.
class Bridge::PythonWindows final : public WindowFn {
 public:
  PythonWindows(std::shared_ptr<Bridge> bridge, StageId stage)
      : bridge_(std::move(bridge)), stage_(stage) {}

  std::vector<Window> assign(Timestamp /*timestamp*/) const override {
    throw std::logic_error("a Python WindowFn assigns windows in its own stage");
  }
  Window side_window(const Window& /*main*/) const override {
    throw std::logic_error("merging windows cannot be read as a side input");
  }
  bool merging() const override { return true; }

  std::vector<Merge> merge(const std::vector<Window>& windows) const override {
    std::vector<Merge> merges;
    bridge_->call([&] {
      nb::list open;
      for (const Window& window : windows) open.append(to_python(window));
      nb::object answer = bridge_->stages_.attr("merge_windows")(stage_, open);
      if (!nb::isinstance<nb::list>(answer)) return answer;
      for (const nb::handle pair : answer) {
        Merge& merge = merges.emplace_back(Merge{{}, window_from(pair[1])});
        for (const nb::handle window : pair[0]) merge.from.push_back(window_from(window));
      }
      return answer;
    });
    return merges;
  }

 private:
  std::shared_ptr<Bridge> bridge_;
  StageId stage_;
};

void Bridge::serve(nb::handle stages, const std::function<void()>& simulate) {
  if (stages_.is_valid()) throw std::runtime_error("a job cannot be waited for from inside itself");
  stages_ = stages;
  try {
    simulate();
    report_discarded();
  } catch (const PythonRaised&) {
    // What Python raised is in raised_.
    stages_ = {};
  } catch (...) {
    stages_ = {};
    throw;
  }
  stages_ = {};
  if (raised_) std::rethrow_exception(std::exchange(raised_, nullptr));
}

bool Bridge::call(const std::function<nb::object()>& action) {
  if (!stages_.is_valid()) return false;
  std::optional<UserError> failure;
  world_.on_host_stack([&] {
    try {
      report_discarded();
      failure = failure_in(action());
    } catch (...) {
      raised_ = std::current_exception();
    }
  });
  if (raised_) throw PythonRaised{};
  if (failure) throw UserError(*failure);
  return true;
}

void Bridge::report_discarded() {
  for (const std::uint64_t instance : std::exchange(discarded_, {})) {
    stages_.attr("discard")(instance);
  }
}

ProcessorFactory Bridge::processors(StageId stage) {
  return [bridge = shared_from_this(), stage](NodeId /*worker*/) {
    return std::make_unique<PythonProcessor>(bridge, stage);
  };
}

std::function<Window(const Window&)> Bridge::side_window_mapping(StageId stage,
                                                                 std::uint32_t side_index) {
  return [bridge = shared_from_this(), stage, side_index](const Window& main) {
    Window side;
    bridge->call([&] {
      nb::object answer = bridge->stages_.attr("map_window")(stage, side_index, to_python(main));
      if (nb::isinstance<nb::tuple>(answer)) side = window_from(answer);
      return answer;
    });
    return side;
  };
}

WindowFnPtr Bridge::merging_windows(StageId stage) {
  return std::make_shared<PythonWindows>(shared_from_this(), stage);
}

}  // namespace lowtide::python
