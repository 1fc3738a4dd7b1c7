// A Bundle as Python sees it. Python may keep the handle for longer than the bundle lives.
#pragma once

#include <nanobind/nanobind.h>

#include "lowtide/engine/model/processor.h"

namespace lowtide::python {

class BundleHandle {
 public:
  /// The handle works for as long as `bundle` has an owner.
  explicit BundleHandle(std::weak_ptr<Bundle> bundle) : bundle_(std::move(bundle)) {}

  bool alive() const { return !bundle_.expired(); }

  Bundle* operator->() const {
    Bundle* bundle = bundle_.lock().get();
    if (bundle == nullptr) throw std::runtime_error("this bundle has ended");
    return bundle;
  }

 private:
  std::weak_ptr<Bundle> bundle_;
};

void bind_bundle(nanobind::module_& module);

}  // namespace lowtide::python
