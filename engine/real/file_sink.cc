#include "lowtide/engine/real/file_sink.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "lowtide/engine/events/errors.h"

namespace lowtide::real {

FileSink::FileSink(Store& store, std::int64_t id, const std::string& path)
    : store_(store), id_(id), file_(path, O_WRONLY | O_CREAT) {
  sync_name(path);
  const Store::Backlog backlog = store_.backlog(id_);
  const std::int64_t size = file_.status().st_size;
  if (size >= backlog.written_bytes && size <= backlog.written_bytes + std::ssize(backlog.owed))
    return;
  throw InputError(
      fmt::format("{}: has {} bytes, but this job has written {} to it; it was left as it is", path,
                  size, backlog.written_bytes));
}

void FileSink::write_out() {
  const Store::Backlog backlog = store_.backlog(id_);
  if (backlog.owed.empty()) return;
  store_.sync();  // Or a loss of power could leave the file ahead of the job.
  file_.write(backlog.written_bytes, backlog.owed);
  store_.settle(id_, backlog.written_bytes + std::ssize(backlog.owed));
}

}  // namespace lowtide::real
