#include "lowtide/engine/windowing/merging_windows.h"

#include <map>

#include "lowtide/engine/model/codec.h"

namespace lowtide {
namespace {

/// Where each merged window ends up, even if the result of one merge takes part in a later one.
std::map<Window, Window> merge_targets(const std::vector<WindowFn::Merge>& merges) {
  std::map<Window, Window> targets;
  for (auto merge = merges.rbegin(); merge != merges.rend(); ++merge) {
    const auto onward = targets.find(merge->into);
    const Window target = onward == targets.end() ? merge->into : onward->second;
    for (const Window& from : merge->from) targets[from] = target;
  }
  return targets;
}

}  // namespace

MergingWindows::MergingWindows(GroupingContext& context, Bytes key)
    : context_(context), cell_{std::move(key), {}, "windows"} {
  const Bytes stored = context.bundle.read_state(cell_);
  Decoder in(stored);
  if (!in.done()) next_bag_ = in.number();
  while (!in.done()) open_.insert(open_.end(), in.window());
}

std::vector<Window> MergingWindows::mergeable(std::span<Record* const> records) const {
  std::vector<Window> windows;
  // An expired window only waits for its timer. It must end as if that had already fired.
  std::copy_if(open_.begin(), open_.end(), std::back_inserter(windows),
               [&](const Window& window) { return !context_.expired(window); });
  for (const Record* record : records) windows.push_back(record->window);
  std::sort(windows.begin(), windows.end());
  windows.erase(std::unique(windows.begin(), windows.end()), windows.end());
  return windows;
}

void MergingWindows::add(std::span<Record* const> records) {
  const std::map<Window, Window> targets =
      merge_targets(context_.strategy.windows->merge(mergeable(records)));
  std::map<Window, Arrivals> arrivals;
  for (const auto& [from, target] : targets) {
    if (from == target) continue;
    context_.merged = true;
    if (open_.erase(from) > 0) arrivals[target].absorbed.push_back(from);
  }
  for (Record* record : records) {
    const auto target = targets.find(record->window);
    arrivals[target == targets.end() ? record->window : target->second].records.push_back(record);
  }
  for (const auto& [window, its_arrivals] : arrivals) deliver(window, its_arrivals);
}

void MergingWindows::deliver(const Window& window, const Arrivals& arrivals) {
  if (open_.insert(window).second || !arrivals.absorbed.empty()) changed_ = true;
  OpenWindow open(context_, cell_.key, window);
  for (const Window& from : arrivals.absorbed) open.absorb(OpenWindow(context_, cell_.key, from));
  if (open.needs_bag()) open.give_bag(next_bag_++);
  open.add(arrivals.records);
}

void MergingWindows::forget(const Window& window) {
  open_.erase(window);
  changed_ = true;
}

void MergingWindows::save() {
  if (!changed_) return;
  context_.bundle.clear_state(cell_);
  if (open_.empty()) return;
  Bytes stored;
  Encoder out(stored);
  out.number(next_bag_);
  for (const Window& window : open_) out.window(window);
  context_.bundle.append_state(cell_, stored);
}

}  // namespace lowtide
