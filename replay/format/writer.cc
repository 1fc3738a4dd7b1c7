#include "lowtide/replay/format/writer.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/entry_codec.h"
#include "lowtide/replay/format/frames.h"

namespace lowtide::replay {
namespace {

constexpr std::size_t kUsualFrameBytes = std::size_t{64} << 10U;
constexpr Micros kRealFlushUs = 200 * kMillisecond;

[[noreturn]] void refuse_to_write(const std::string& path) {
  throw InputError(
      fmt::format("{}: cannot write: {}", path, std::generic_category().message(errno)));
}

void refuse_to_overwrite(const std::string& path, const Input& input) {
  const auto refuse_if_same = [&](const std::string& used) {
    std::error_code missing;
    if (std::filesystem::equivalent(path, std::filesystem::path(input.directory) / used, missing)) {
      throw InputError(path + ": is an input of the run, and cannot also take its recording");
    }
  };
  refuse_if_same(input.path);
  for (const Fingerprint& file : input.files) refuse_if_same(file.path);
}

ByteSink file_sink(const std::string& path) {
  std::FILE* opened = std::fopen(path.c_str(), "wbe");
  if (opened == nullptr) refuse_to_write(path);
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* done) { std::fclose(done); });
  std::setvbuf(opened, nullptr, _IONBF, 0);
  return [file, path](std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size())
      refuse_to_write(path);
  };
}

}  // namespace

struct RecordingWriter::Parts {
  /// Entries arrive on a node's fiber, where an exception would pass for a failure of the job.
  void write(format::FrameKind kind, std::string_view content) noexcept {
    try {
      if (frames && !failure) frames->write(kind, content);
    } catch (...) {
      failure = std::current_exception();
    }
  }
  bool full() const { return entries.size() >= kUsualFrameBytes; }

  std::string path;
  ByteSink output;
  std::optional<format::FrameWriter> frames;
  format::EntryEncoder entries;
  std::exception_ptr failure;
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
  if (!parts_->output) refuse_to_overwrite(parts_->path, spec.input);
  parts_->runs_user_code = spec.input.kind == "beam";
  parts_->entries.reset();
  parts_->frames.emplace(parts_->output ? parts_->output : file_sink(parts_->path));
  parts_->frames->write(format::FrameKind::kHead, format::encode_head(spec));
}

void RecordingWriter::event(const Stamp& stamp, const Event& event) {
  parts_->entries.put(stamp, event);
  // A user's code may never return, and then its bundle is what the reader most wants to see.
  const bool risky = parts_->runs_user_code && std::holds_alternative<event::BundleStarted>(event);
  if (risky || parts_->full()) flush();
}

void RecordingWriter::decision(const Stamp& stamp, const sim::Decision& decision) {
  parts_->entries.put(stamp, decision);
  if (parts_->full()) flush();
}

void RecordingWriter::observation(const Stamp& stamp, const Observation& observation) {
  parts_->entries.put(stamp, observation);
  if (stamp.elapsed_us < parts_->flush_due_us && !parts_->full()) return;
  parts_->flush_due_us = after(stamp.elapsed_us, kRealFlushUs);
  flush();
}

void RecordingWriter::end(const Outcome& outcome) {
  flush();
  parts_->write(format::FrameKind::kTail, encode(outcome));
  parts_->frames.reset();
  if (parts_->failure) std::rethrow_exception(parts_->failure);
}

void RecordingWriter::flush() {
  if (parts_->entries.size() != 0)
    parts_->write(format::FrameKind::kEntries, parts_->entries.take());
}

}  // namespace lowtide::replay
