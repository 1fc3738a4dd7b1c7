// A bundle as Python sees it. Python may keep the handle for longer than the bundle lives.
#pragma once

#include <nanobind/nanobind.h>

#include "lowtide/beam/model/stage_bundle.h"

namespace lowtide::python {

class BundleHandle {
 public:
  /// The handle works for as long as `bundle` has an owner.
  explicit BundleHandle(std::weak_ptr<beam::StageBundle> bundle) : bundle_(std::move(bundle)) {}

  bool alive() const { return !bundle_.expired(); }

  beam::StageBundle* operator->() const {
    beam::StageBundle* bundle = bundle_.lock().get();
    if (bundle == nullptr) throw std::runtime_error("this bundle has ended");
    return bundle;
  }

 private:
  std::weak_ptr<beam::StageBundle> bundle_;
};

}  // namespace lowtide::python
