// Entries to and from bytes. Each is coded against those before it, so they go in order.
#pragma once

#include "lowtide/replay/format/archive.h"
#include "lowtide/replay/format/entry.h"

namespace lowtide::replay::format {

class EntryEncoder {
 public:
  void put(const Stamp& stamp, const Event& event);
  void put(const Stamp& stamp, const sim::Decision& decision);
  void put(const Stamp& stamp, const Observation& observation);

  /// About how many bytes wait to be taken.
  std::size_t size() const { return out_.size(); }
  /// The content of a frame: all that has been put since the last call. Valid until the next `put`.
  std::string_view take();
  /// Starts again, as if nothing had ever been put.
  void reset();

 private:
  void open(std::uint64_t tag, const Stamp& stamp);

  Encoder out_;
  Stamp last_;
};

/// Throws Malformed.
class EntryDecoder {
 public:
  explicit EntryDecoder(std::uint32_t version) : in_(version) {}

  /// Takes the content of a frame, or nothing.
  void open(std::string_view bytes);
  /// Skips entries of kinds that came after this build. Returns false when the bytes are used up.
  bool get(Entry& entry);

 private:
  void get_stamp();
  bool get_body(std::uint64_t tag, Entry& entry);

  Decoder in_;
  Stamp last_;
};

/// The first frame of a recording.
struct Head {
  std::uint32_t engine_revision = kEngineRevision;
  RunSpec spec{};
};

// Head and tail are the same in every version so far.
Bytes encode_head(const RunSpec& spec);
Head decode_head(std::string_view bytes);
Outcome decode_tail(std::string_view bytes);

}  // namespace lowtide::replay::format
