#include "lowtide/replay/format/reader.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/entry_codec.h"
#include "lowtide/replay/format/frames.h"
#include "lowtide/replay/format/job_bounds.h"

namespace lowtide::replay {
namespace {

[[noreturn]] void refuse_to_read(const std::string& path) {
  throw InputError(
      fmt::format("{}: cannot read: {}", path, std::generic_category().message(errno)));
}

ByteSource file_source(const std::string& path) {
  std::FILE* opened = std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) refuse_to_read(path);
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* done) { std::fclose(done); });
  // Unbuffered, or a forked child that exits would move the offset that it shares with us.
  std::setvbuf(opened, nullptr, _IONBF, 0);
  return [file, path](char* buffer, std::size_t size) {
    std::clearerr(file.get());  // The file may have grown since its end was reached.
    const std::size_t got = std::fread(buffer, 1, size, file.get());
    if (std::ferror(file.get()) != 0) refuse_to_read(path);
    return got;
  };
}

}  // namespace

ByteSource source_of(std::string_view bytes) {
  return [bytes](char* buffer, std::size_t size) mutable {
    const std::size_t got = bytes.copy(buffer, size);
    bytes.remove_prefix(got);
    return got;
  };
}

struct RecordingReader::Parts {
  Parts(ByteSource source, std::string file_name)
      : name(std::move(file_name)), frames(std::move(source), name) {}

  void read_head() try {
    const std::optional<format::Frame> frame = frames.next();
    if (!frame) throw InputError(name + ": the recording is cut short before it says what ran");
    if (frame->kind != format::FrameKind::kHead) throw format::Malformed("it has no head");
    head = format::decode_head(frame->content);
  } catch (const format::Malformed& error) {
    refuse(error);
  }

  /// Leaves the next entry in `entry`, unless one waits there already.
  bool peek() try {
    if (!damage.empty()) throw InputError(damage);
    if (waiting) return true;
    while (!entries.get(entry)) {
      if (!open_frame()) return false;
    }
    if (const auto* event = std::get_if<Event>(&entry.body)) bounds.check(entry.stamp.node, *event);
    waiting = true;
    return true;
  } catch (const format::Malformed& error) {
    refuse(error);
  }

  const Entry& take() {
    waiting = false;
    last = entry.stamp;
    return entry;
  }

  bool open_frame() {
    if (outcome) return false;
    entries.open({});
    const std::optional<format::Frame> frame = frames.next();
    if (!frame) return false;
    if (frame->kind == format::FrameKind::kEntries) entries.open(frame->content);
    if (frame->kind == format::FrameKind::kTail) outcome = format::decode_tail(frame->content);
    return true;
  }

  [[noreturn]] void refuse(const format::Malformed& error) {
    damage = fmt::format("{}: the recording is damaged at byte {}, after step {}: {}", name,
                         frames.offset(), last.step, error.what());
    throw InputError(damage);
  }

  std::string name;
  format::FrameReader frames;
  format::EntryDecoder entries{frames.version()};
  format::JobBounds bounds;
  format::Head head;
  Entry entry;
  bool waiting = false;
  Stamp last;
  std::optional<Outcome> outcome;
  std::string damage;
  bool fed_begin = false;
  bool fed_end = false;
};

RecordingReader::RecordingReader(const std::string& path)
    : RecordingReader(file_source(path), path) {
  Input& input = parts_->head.spec.input;
  if (input.kind == "real" && input.recording.empty())
    input.recording = std::filesystem::absolute(path);
}

RecordingReader::RecordingReader(ByteSource source, std::string name)
    : parts_(std::make_unique<Parts>(std::move(source), std::move(name))) {
  parts_->read_head();
}

RecordingReader::~RecordingReader() = default;

const RunSpec& RecordingReader::spec() const { return parts_->head.spec; }
std::uint32_t RecordingReader::engine_revision() const { return parts_->head.engine_revision; }
const std::optional<Outcome>& RecordingReader::outcome() const { return parts_->outcome; }
const Stamp& RecordingReader::last_stamp() const { return parts_->last; }
const std::vector<StageInfo>& RecordingReader::stages() const { return parts_->bounds.stages(); }

const Entry* RecordingReader::next() { return parts_->peek() ? &parts_->take() : nullptr; }

bool RecordingReader::feed(TraceSink& sink, sim::Step last_step) {
  Parts& parts = *parts_;
  if (!std::exchange(parts.fed_begin, true)) sink.begin(parts.head.spec);
  while (parts.peek()) {
    if (parts.entry.stamp.step > last_step) return false;
    parts.take().send_to(sink);
  }
  if (!parts.outcome || parts.outcome->steps > last_step) return false;
  if (!std::exchange(parts.fed_end, true)) sink.end(*parts.outcome);
  return true;
}

std::optional<Outcome> read_recording(const std::string& path, TraceSink& sink) {
  RecordingReader reader(path);
  reader.feed(sink);
  return reader.outcome();
}

}  // namespace lowtide::replay
