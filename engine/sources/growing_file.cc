// Offsets count lines. Invariant: the reader leaves a file only after reading to its end, in a read
// that began after the file was seen to be finished. The other order loses a last-moment write.
#include "lowtide/engine/sources/growing_file.h"

#include <fmt/format.h>

#include "lowtide/engine/model/codec.h"
#include "lowtide/engine/sources/splittable.h"

namespace lowtide {
namespace {

constexpr std::int64_t kFileChunkBytes = std::int64_t{64} << 10U;
constexpr std::int64_t kLongestLineBytes = std::int64_t{16} << 20U;
constexpr std::size_t kRememberedBytes = 128;

struct FileCursor {
  static FileCursor decode(const Bytes& state) {
    if (state.empty()) return {};
    Decoder in(state);
    return {in.number(), in.integer(), in.integer(), Bytes(in.bytes())};
  }

  Bytes encode() const {
    Bytes state;
    Encoder(state).number(file).integer(offset).integer(watermark).bytes(behind);
    return state;
  }

  void start(FileId id) { *this = {.file = id, .watermark = watermark}; }

  void pass(std::string_view bytes) {
    offset += std::ssize(bytes);
    behind += bytes.substr(bytes.size() - std::min(bytes.size(), kRememberedBytes));
    behind.erase(0, behind.size() - std::min(behind.size(), kRememberedBytes));
  }

  FileId file = kNoFile;
  std::int64_t offset = 0;
  Timestamp watermark = kMinusInfinity;
  /// The last bytes before `offset`. A file that has lost them was truncated, whatever its size.
  Bytes behind{};
};

class GrowingFileReader final : public Splittable {
 public:
  GrowingFileReader(std::shared_ptr<FileIo> io, GrowingFileOptions options)
      : io_(std::move(io)), options_(options) {}

  std::vector<Restriction> restrictions(const Record& /*element*/, Bundle& /*bundle*/) override {
    return {Restriction{}};
  }

  Continuation read(Tracker& tracker) override {
    FileCursor cursor = FileCursor::decode(tracker.state());
    if (options_.arrival_time) {
      cursor.watermark = std::max(cursor.watermark, tracker.bundle().now_us() / kMillisecond);
    }
    const Continuation next = follow(tracker, cursor);
    tracker.set_watermark(time_of(tracker.rest().from, cursor));
    tracker.state() = cursor.encode();
    return next;
  }

  std::string position(const Restriction& rest) const override {
    return fmt::format("line {}, byte {} of a file that ends once it is read-only", rest.from + 1,
                       FileCursor::decode(rest.state).offset);
  }

  /// A bundle takes all of one read, so that little is read twice.
  std::int64_t claims_per_bundle() const override { return kFileChunkBytes; }

 private:
  struct Chunk {
    Bytes bytes;
    bool reaches_end = false;
  };

  Continuation follow(Tracker& tracker, FileCursor& cursor) {
    if (cursor.file == kNoFile) cursor.start(io_->status(kNoFile).next);
    if (cursor.file == kNoFile) return Continuation::resume_after(options_.poll_us);

    const FileStatus status = io_->status(cursor.file);
    const Chunk chunk = read_chunk(cursor);
    const bool complete = chunk.reaches_end && (status.read_only || status.next != kNoFile);
    const std::string_view text = chunk.bytes;
    const std::size_t usable = complete ? text.size() : text.rfind('\n') + 1;
    if (!emit_lines(tracker, cursor, text.substr(0, usable))) return Continuation::stop();
    if (!complete) return Continuation::resume_after(chunk.reaches_end ? options_.poll_us : 0);
    if (status.next == kNoFile) return Continuation::stop();
    cursor.start(status.next);
    return Continuation::resume_after(0);
  }

  /// What follows the cursor: at least one whole line, or else all that there is.
  Chunk read_chunk(FileCursor& cursor) {
    for (std::int64_t wanted = kFileChunkBytes; wanted <= kLongestLineBytes;) {
      const std::int64_t overlap = std::ssize(cursor.behind);
      Bytes bytes = io_->read(cursor.file, cursor.offset - overlap, overlap + wanted);
      if (!bytes.starts_with(cursor.behind)) {
        cursor.start(cursor.file);
        continue;
      }
      bytes.erase(0, cursor.behind.size());
      const bool reaches_end = std::ssize(bytes) < wanted;
      if (reaches_end || bytes.find('\n') != Bytes::npos) return {std::move(bytes), reaches_end};
      wanted *= 4;
    }
    throw std::length_error(fmt::format("the line at byte {} is longer than the limit of {} MiB",
                                        cursor.offset, kLongestLineBytes >> 20U));
  }

  /// False if a claim was refused.
  bool emit_lines(Tracker& tracker, FileCursor& cursor, std::string_view text) const {
    std::size_t done = cursor.offset == 0 && text.starts_with("\xef\xbb\xbf") ? 3 : 0;
    while (done < text.size() && tracker.claim(tracker.rest().from)) {
      const std::size_t end = std::min(text.find('\n', done), text.size());
      std::string_view line = text.substr(done, end - done);
      if (end < text.size() && line.ends_with('\r')) line.remove_suffix(1);
      tracker.emit({.value = Bytes(line), .timestamp = time_of(tracker.rest().from - 1, cursor)});
      done = std::min(end + 1, text.size());
    }
    cursor.pass(text.substr(0, done));
    return done == text.size();
  }

  Timestamp time_of(std::int64_t line, const FileCursor& cursor) const {
    if (options_.arrival_time) return cursor.watermark;
    const bool overflows = options_.step_ms > 0 && line > kGlobalWindowEnd / options_.step_ms;
    return overflows ? kGlobalWindowEnd : line * options_.step_ms;
  }

  std::shared_ptr<FileIo> io_;
  GrowingFileOptions options_;
};

}  // namespace

ProcessorFactory growing_file(FileOpener open, GrowingFileOptions options) {
  return [open = std::move(open), options](NodeId worker) {
    return splittable([&] { return std::make_unique<GrowingFileReader>(open(worker), options); })(
        worker);
  };
}

}  // namespace lowtide
