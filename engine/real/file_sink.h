// A file that gets each committed byte exactly once.
//
// Bytes enter the store in the commit that makes them, which fixes their place in the file. They
// are copied there later. A copy that is interrupted is made again, over the same bytes.
#pragma once

#include "lowtide/engine/real/descriptor.h"
#include "lowtide/engine/real/store.h"

namespace lowtide::real {

class FileSink {
 public:
  /// `id` names it in the store. Throws InputError if the file is not as this job left it, which
  /// for a new job means empty or absent.
  FileSink(Store& store, std::int64_t id, const std::string& path);

  /// Call it from a transaction's `on_applied`.
  void add(std::string_view bytes) { store_.add_output(id_, bytes); }
  /// Brings the file up to date with the store.
  void write_out();

 private:
  Store& store_;
  std::int64_t id_;
  Descriptor file_;
};

}  // namespace lowtide::real
