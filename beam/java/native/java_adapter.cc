#include "lowtide/beam/java/native/java_adapter.h"

namespace lowtide::beam::java {

std::pair<FromJvm, Decoder> JavaAdapter::await_answer(StageBundle* bundle) {
  for (;;) {
    auto [kind, in] = link_.receive();
    if (kind == FromJvm::kDone || kind == FromJvm::kSlept) return {kind, in};
    if (kind == FromJvm::kFailed) {
      running_.reset();
      throw UserError{read_text(in), read_text(in), read_flag(in)};
    }
    try {
      serve_(kind, in, bundle);
    } catch (const std::exception&) {
      throw Escaped{std::current_exception()};
    }
  }
}

std::optional<Sleep> JavaAdapter::await_bundle(InstanceId instance, StageBundle& bundle) {
  running_ = bundle.place().stage;
  auto [kind, in] = await_answer(&bundle);
  running_.reset();
  if (kind == FromJvm::kSlept) return Sleep{in.integer(), in.number32(), in.number(), in.number()};
  if (read_flag(in)) with_finalizers_.insert(instance);
  return std::nullopt;
}

std::optional<Sleep> JavaAdapter::process(InstanceId instance, StageId stage,
                                          std::weak_ptr<StageBundle> bundle) {
  StageBundle& it = *bundle.lock();  // Its processor holds it throughout the call.
  bundles_[instance] = std::move(bundle);
  with_finalizers_.erase(instance);
  link_.send(ToJvm::kProcess, [&](Encoder& out) {
    out.numbers(instance, stage, it.place().shard, it.now_us(), it.groups_only_iterable(),
                it.is_splittable() && it.restriction().must_truncate());
    write_records(out, it.records());
  });
  return await_bundle(instance, it);
}

std::optional<Sleep> JavaAdapter::resume(InstanceId instance) {
  StageBundle& it = *bundles_.at(instance).lock();
  link_.send(ToJvm::kResume, [&](Encoder& out) { out.numbers(instance, it.now_us()); });
  return await_bundle(instance, it);
}

void JavaAdapter::tell(ToJvm request, InstanceId instance) {
  link_.send(request, [instance](Encoder& out) { out.number(instance); });
  await_answer(nullptr);
}

void JavaAdapter::finalize(InstanceId instance) {
  if (with_finalizers_.erase(instance) != 0) tell(ToJvm::kFinalize, instance);
}

void JavaAdapter::close(InstanceId instance) { tell(ToJvm::kClose, instance); }

void JavaAdapter::discard(InstanceId instance) {
  bundles_.erase(instance);
  tell(ToJvm::kDiscard, instance);
}

Window JavaAdapter::map_window(StageId stage, std::uint32_t side_input, const Window& main) {
  link_.send(ToJvm::kMapWindow, [&](Encoder& out) { out.numbers(stage, side_input).window(main); });
  return await_answer(nullptr).second.window();
}

std::vector<WindowFn::Merge> JavaAdapter::merge_windows(StageId stage,
                                                        const std::vector<Window>& windows) {
  link_.send(ToJvm::kMergeWindows, [&](Encoder& out) {
    out.numbers(stage, windows.size());
    for (const Window& window : windows) out.window(window);
  });
  Decoder answer = await_answer(nullptr).second;
  return read_list(answer, [](Decoder& in) {
    return WindowFn::Merge{read_list(in, read_window), in.window()};
  });
}

}  // namespace lowtide::beam::java
