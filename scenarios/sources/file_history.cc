#include "lowtide/scenarios/sources/file_history.h"

namespace lowtide::scenarios {
namespace {

/// The value that has stood since the latest time up to the present, or null.
template <class ByTime>
const typename ByTime::mapped_type* as_of(const ByTime& values, Micros now_us) {
  const auto later = values.upper_bound(now_us);
  return later == values.begin() ? nullptr : &std::prev(later)->second;
}

class SimulatedFile final : public FileIo {
 public:
  SimulatedFile(std::shared_ptr<const FileHistory> history, SourceClock clock)
      : history_(std::move(history)), clock_(std::move(clock)) {}

  FileStatus status(FileId file) override { return history_->status(clock_(), file); }
  Bytes read(FileId file, std::int64_t offset, std::int64_t most) override {
    return history_->read(clock_(), file, offset, most);
  }

 private:
  std::shared_ptr<const FileHistory> history_;
  SourceClock clock_;
};

}  // namespace

void FileHistory::append(Micros at_us, FileId file, std::string_view bytes) {
  if (files_[file].contents.empty()) truncate(at_us, file);
  Content& content = files_[file].contents.rbegin()->second;
  content.bytes += bytes;
  content.sizes[at_us] = content.bytes.size();
}

void FileHistory::truncate(Micros at_us, FileId file, std::int64_t offset) {
  files_[file].contents.emplace(at_us, Content{.offset = offset});
}

void FileHistory::make_read_only(Micros at_us, FileId file) { files_[file].read_only_us = at_us; }

void FileHistory::learn(Micros at_us, FileId file, std::int64_t offset, std::string_view bytes,
                        bool reached_end) {
  if (files_[file].contents.empty()) {
    // A reader that begins in the middle was there in an earlier run, and so were the bytes.
    if (offset > 0) at_us = 0;
    truncate(at_us, file, offset);
  }
  const Content& content = files_[file].contents.rbegin()->second;
  const std::int64_t start = offset - content.offset;
  if (start >= 0 && start <= std::ssize(content.bytes)) {
    const auto known = std::string_view(content.bytes).substr(static_cast<std::size_t>(start));
    if (known.starts_with(bytes) && !reached_end) return;
    if (bytes.starts_with(known)) return append(at_us, file, bytes.substr(known.size()));
  }
  truncate(at_us, file);
  if (offset == 0) append(at_us, file, bytes);
}

FileStatus FileHistory::status(Micros now_us, FileId file) const {
  const auto found = files_.find(file);
  if (found == files_.end()) return {};
  const auto [from_us, next] = found->second.next;
  if (from_us <= now_us) return {.next = next};
  return {.read_only = found->second.read_only_us <= now_us};
}

Bytes FileHistory::read(Micros now_us, FileId file, std::int64_t offset, std::int64_t most) const {
  const auto found = files_.find(file);
  const Content* content = found == files_.end() ? nullptr : as_of(found->second.contents, now_us);
  const std::size_t* size = content == nullptr ? nullptr : as_of(content->sizes, now_us);
  if (size == nullptr || offset < content->offset) return {};
  const auto start = std::min(static_cast<std::size_t>(offset - content->offset), *size);
  return content->bytes.substr(start, std::min(static_cast<std::size_t>(most), *size - start));
}

std::shared_ptr<FileIo> simulated_file(std::shared_ptr<const FileHistory> history,
                                       SourceClock clock) {
  return std::make_shared<SimulatedFile>(std::move(history), std::move(clock));
}

}  // namespace lowtide::scenarios
