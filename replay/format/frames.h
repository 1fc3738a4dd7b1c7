// The container: a signature, then checksummed frames that share one zstd stream.
//
// A frame's header has a checksum of its own, so that a damaged length is never taken for a file
// that stops short. Each checksum is seeded with the one before, so that no frame can go missing.
#pragma once

#include <zstd.h>

#include "lowtide/replay/format/reader.h"
#include "lowtide/replay/format/writer.h"

namespace lowtide::replay::format {

/// Like PNG's, it does not survive being treated as text.
inline constexpr std::string_view kSignature = "\x89LTR\r\n\x1a\n";

/// A reader skips any other kind.
enum class FrameKind : std::uint8_t { kHead = 1, kEntries = 2, kTail = 3 };

class FrameWriter {
 public:
  explicit FrameWriter(ByteSink output, std::uint32_t version = kFormatVersion);
  /// Passes the whole frame to the output in one call. Throws InputError if it is too large.
  void write(FrameKind kind, std::string_view content);

 private:
  void compress(std::string_view content);

  ByteSink output_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string pending_;
  std::string compressed_;
  std::uint64_t chain_;
};

struct Frame {
  FrameKind kind{};
  std::string_view content;  ///< Valid until the next frame is read.
};

/// Throws Malformed, or InputError for what is no recording of this format at all.
class FrameReader {
 public:
  FrameReader(ByteSource source, std::string name);
  /// Of the format.
  std::uint32_t version() const { return version_; }
  /// Nothing if no whole frame has arrived yet.
  std::optional<Frame> next();
  /// Where in the file the frame last read, or being read, begins.
  std::uint64_t offset() const { return offset_; }

 private:
  bool fill(std::size_t size);
  void check_signature();
  void decompress(std::string_view stored, std::size_t size);

  ByteSource source_;
  std::string name_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string stored_;
  std::string content_;
  std::uint32_t version_ = 0;
  std::uint64_t offset_ = 0;
  std::uint64_t next_offset_ = 0;
  std::uint64_t chain_ = 0;
};

}  // namespace lowtide::replay::format
