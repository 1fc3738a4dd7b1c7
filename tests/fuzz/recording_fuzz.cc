// A libFuzzer target: no bytes at all may crash the reader, or what trusts the reader.
#include <array>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/entry_codec.h"
#include "lowtide/replay/format/frames.h"
#include "lowtide/replay/state/run_state.h"
#include "lowtide/replay/text/describe.h"
#include "replay/format/sample_trace.h"

namespace lowtide::replay {
namespace {

void read_everything(std::string_view bytes) try {
  RecordingReader reader(source_of(bytes), "fuzz");
  RunState state;
  state.begin(reader.spec());
  while (const Entry* entry = reader.next()) {
    describe(*entry, reader.stages());
    entry->send_to(state);
  }
} catch (const InputError&) {
  return;
}

/// A fuzzer cannot guess checksums, so its bytes also take the place of one frame's content.
Bytes in_place_of_frame(std::size_t position, std::string_view content) {
  using format::FrameKind;
  format::EntryEncoder job;
  job.put({}, sample_job());
  std::array<std::pair<FrameKind, Bytes>, 4> frames = {{{FrameKind::kHead, format::encode_head({})},
                                                        {FrameKind::kEntries, Bytes(job.take())},
                                                        {FrameKind::kEntries, ""},
                                                        {FrameKind::kTail, encode(Outcome{})}}};
  frames.at(position % frames.size()).second = content;
  const auto version = static_cast<std::uint32_t>(1 + position / frames.size() % kFormatVersion);
  Bytes bytes;
  format::FrameWriter writer([&](std::string_view more) { bytes += more; }, version);
  for (const auto& [kind, inside] : frames) writer.write(kind, inside);
  return bytes;
}

}  // namespace
}  // namespace lowtide::replay

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  if (bytes.empty() || bytes[0] == '\x89') {
    lowtide::replay::read_everything(bytes);
  } else {
    const auto position = static_cast<unsigned char>(bytes[0]);
    lowtide::replay::read_everything(lowtide::replay::in_place_of_frame(position, bytes.substr(1)));
  }
  return 0;
}
