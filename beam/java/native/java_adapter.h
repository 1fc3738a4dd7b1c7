// Passes the model's requests to a JVM, and serves its calls until it has answered.
#pragma once

#include "lowtide/beam/java/native/link.h"
#include "lowtide/beam/model/stage_bundle.h"

namespace lowtide::beam::java {

/// What went wrong outside the user's code, on its way through the engine.
struct Escaped {
  std::exception_ptr error;
};

/// Its methods throw JvmLost and Escaped too.
class JavaAdapter final : public Adapter {
 public:
  /// Is given each message that is no answer, and the running bundle if there is one.
  using Server = std::function<void(FromJvm, Decoder&, StageBundle*)>;

  JavaAdapter(Link& link, Server serve) : link_(link), serve_(std::move(serve)) {}

  std::optional<Sleep> process(InstanceId instance, StageId stage,
                               std::weak_ptr<StageBundle> bundle) override;
  std::optional<Sleep> resume(InstanceId instance) override;
  void finalize(InstanceId instance) override;
  void close(InstanceId instance) override;
  void discard(InstanceId instance) override;
  Window map_window(StageId stage, std::uint32_t side_input, const Window& main) override;
  std::vector<WindowFn::Merge> merge_windows(StageId stage,
                                             const std::vector<Window>& windows) override;

  /// The stage whose bundle the JVM is running, if any.
  std::optional<StageId> running_stage() const { return running_; }

 private:
  std::pair<FromJvm, Decoder> await_answer(StageBundle* bundle);
  std::optional<Sleep> await_bundle(InstanceId instance, StageBundle& bundle);
  void tell(ToJvm request, InstanceId instance);

  Link& link_;
  Server serve_;
  std::map<InstanceId, std::weak_ptr<StageBundle>> bundles_;
  std::set<InstanceId> with_finalizers_;
  std::optional<StageId> running_;
};

}  // namespace lowtide::beam::java
