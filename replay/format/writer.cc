#include "lowtide/replay/format/writer.h"

#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/entry_codec.h"
#include "lowtide/replay/format/frames.h"
#include "lowtide/replay/format/recording_file.h"

namespace lowtide::replay {
namespace {

constexpr std::size_t kUsualFrameBytes = std::size_t{64} << 10U;
constexpr Micros kRealFlushUs = 200 * kMillisecond;

}  // namespace

struct RecordingWriter::Parts {
  /// Entries arrive on a node's fiber, where an exception would pass for a failure of the job.
  void write(format::FrameKind kind, std::string_view content) noexcept {
    try {
      if (frames && !failure) frames->write(kind, content);
      if (file && under_way) file->keep();
    } catch (...) {
      failure = std::current_exception();
    }
  }
  bool full() const { return entries.size() >= kUsualFrameBytes; }

  std::string path;
  ByteSink output;
  std::optional<format::RecordingFile> file;  ///< Unless there is an `output`.
  std::optional<format::FrameWriter> frames;
  format::EntryEncoder entries;
  std::exception_ptr failure;
  bool under_way = false;  ///< Whether it is too late for the run to be refused.
  bool runs_user_code = false;
  Micros flush_due_us = 0;
};

RecordingWriter::RecordingWriter(std::string path) : parts_(std::make_unique<Parts>()) {
  parts_->path = std::move(path);
}

RecordingWriter::RecordingWriter(ByteSink output) : parts_(std::make_unique<Parts>()) {
  parts_->output = std::move(output);
}

RecordingWriter::~RecordingWriter() { flush(); }

void RecordingWriter::begin(const RunSpec& spec) {
  ByteSink output = parts_->output;
  if (!output) {
    output = [&file = parts_->file.emplace(parts_->path, spec.input)](std::string_view bytes) {
      file.write(bytes);
    };
  }
  parts_->runs_user_code = spec.input.hosted;
  parts_->under_way = false;
  parts_->entries.reset();
  parts_->frames.emplace(std::move(output));
  parts_->frames->write(format::FrameKind::kHead, format::encode_head(spec));
}

void RecordingWriter::event(const Stamp& stamp, const Event& event) {
  parts_->under_way = true;
  parts_->entries.put(stamp, event);
  // A user's code may never return, and then its bundle is what the reader most wants to see.
  const bool risky = parts_->runs_user_code && std::holds_alternative<event::BundleStarted>(event);
  if (risky || parts_->full() || std::holds_alternative<event::JobPlanned>(event)) flush();
}

void RecordingWriter::decision(const Stamp& stamp, const sim::Decision& decision) {
  parts_->entries.put(stamp, decision);
  if (parts_->full()) flush();
}

void RecordingWriter::observation(const Stamp& stamp, const Observation& observation) {
  parts_->under_way = true;
  parts_->entries.put(stamp, observation);
  if (stamp.elapsed_us < parts_->flush_due_us && !parts_->full()) return;
  parts_->flush_due_us = after(stamp.elapsed_us, kRealFlushUs);
  flush();
}

void RecordingWriter::end(const Outcome& outcome) {
  parts_->under_way = true;
  flush();
  parts_->write(format::FrameKind::kTail, encode(outcome));
  parts_->frames.reset();
  parts_->file.reset();
  if (parts_->failure) std::rethrow_exception(parts_->failure);
}

void RecordingWriter::flush() {
  if (parts_->entries.size() != 0)
    parts_->write(format::FrameKind::kEntries, parts_->entries.take());
}

}  // namespace lowtide::replay
