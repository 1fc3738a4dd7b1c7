#include "lowtide/replay/format/frames.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/archive.h"

namespace lowtide::replay::format {
namespace {

constexpr std::size_t kPreambleBytes = kSignature.size() + 4;
constexpr std::size_t kHeaderFieldBytes = 9;  // The kind, the stored size and the content's size.
constexpr std::size_t kHeaderBytes = kHeaderFieldBytes + 4;
constexpr std::size_t kTrailerBytes = 8;
constexpr int kWindowLog = 17;
constexpr int kMaxWindowLog = 23;
/// Buffers grow by this much as bytes arrive, never to a size that the file merely claims.
constexpr std::size_t kGrowthBytes = std::size_t{1} << 20U;

std::string little_endian(std::uint64_t value, std::size_t width) {
  std::string bytes(width, '\0');
  for (std::size_t i = 0; i < width; ++i) bytes[i] = static_cast<char>(value >> (8 * i));
  return bytes;
}

std::uint64_t from_little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return value;
}

std::uint64_t frame_checksum(std::string_view bytes, std::uint64_t chain) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), chain);
}

/// So that a file whose version is damaged fails its first checksum.
std::uint64_t first_chain(std::uint32_t version) { return version - 1; }

}  // namespace

FrameWriter::FrameWriter(ByteSink output, std::uint32_t version)
    : output_(std::move(output)),
      pending_(std::string(kSignature) + little_endian(version, 4)),
      chain_(first_chain(version)) {
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_windowLog, kWindowLog);
}

void FrameWriter::write(FrameKind kind, std::string_view content) {
  if (content.size() > kMaxFrameBytes) {
    throw InputError(fmt::format("cannot record an item of {} bytes: the limit is {}",
                                 content.size(), kMaxFrameBytes));
  }
  const std::size_t start = pending_.size();
  pending_.resize(start + kHeaderBytes);
  compress(content);
  std::string header = static_cast<char>(kind) +
                       little_endian(pending_.size() - start - kHeaderBytes, 4) +
                       little_endian(content.size(), 4);
  header += little_endian(frame_checksum(header, chain_), 4);
  pending_.replace(start, kHeaderBytes, header);
  chain_ = frame_checksum(std::string_view(pending_).substr(start), chain_);
  pending_ += little_endian(chain_, kTrailerBytes);
  output_(pending_);
  pending_.clear();
}

void FrameWriter::compress(std::string_view content) {
  ZSTD_inBuffer in{content.data(), content.size(), 0};
  compressed_.resize(std::max(compressed_.size(), ZSTD_compressBound(content.size())));
  for (std::size_t unflushed = 1; unflushed != 0;) {
    ZSTD_outBuffer out{compressed_.data(), compressed_.size(), 0};
    unflushed = ZSTD_compressStream2(zstd_.get(), &out, &in, ZSTD_e_flush);
    if (ZSTD_isError(unflushed) != 0) throw std::runtime_error(ZSTD_getErrorName(unflushed));
    pending_.append(compressed_.data(), out.pos);
  }
}

FrameReader::FrameReader(ByteSource source, std::string name)
    : source_(std::move(source)), name_(std::move(name)) {
  ZSTD_DCtx_setParameter(zstd_.get(), ZSTD_d_windowLogMax, kMaxWindowLog);
  check_signature();
}

void FrameReader::check_signature() {
  const bool whole = fill(kPreambleBytes);
  if (stored_.empty()) throw InputError(name_ + ": is empty, and so no recording");
  if (!kSignature.starts_with(std::string_view(stored_).substr(0, kSignature.size()))) {
    throw InputError(name_ + ": is not a Lowtide recording (`lowtide run --record` makes one)");
  }
  if (!whole) throw InputError(name_ + ": the recording is cut short before its first frame");
  version_ = static_cast<std::uint32_t>(from_little_endian(stored_.substr(kSignature.size())));
  if (version_ == 0 || version_ > kFormatVersion) {
    throw InputError(fmt::format("{}: has recording format {}, and this build reads 1 to {}", name_,
                                 version_, kFormatVersion));
  }
  chain_ = first_chain(version_);
  stored_.clear();
  next_offset_ = kPreambleBytes;
}

bool FrameReader::fill(std::size_t size) {
  while (stored_.size() < size) {
    const std::size_t had = stored_.size();
    stored_.resize(std::min(size, had + kGrowthBytes));
    stored_.resize(had + source_(stored_.data() + had, stored_.size() - had));
    if (stored_.size() == had) return false;
  }
  return true;
}

std::optional<Frame> FrameReader::next() {
  offset_ = next_offset_;
  if (!fill(kHeaderBytes)) return {};
  const std::string header = stored_.substr(0, kHeaderFieldBytes);
  if (stored_.substr(kHeaderFieldBytes, 4) != little_endian(frame_checksum(header, chain_), 4)) {
    throw Malformed("a frame's header fails its checksum");
  }
  const std::size_t stored_size = from_little_endian(header.substr(1, 4));
  const std::size_t content_size = from_little_endian(header.substr(5, 4));
  if (content_size > kMaxFrameBytes || stored_size > ZSTD_compressBound(kMaxFrameBytes)) {
    throw Malformed("a frame is too large");
  }
  if (!fill(kHeaderBytes + stored_size + kTrailerBytes)) return {};
  const std::string_view frame(stored_.data(), kHeaderBytes + stored_size);
  const std::uint64_t checksum = frame_checksum(frame, chain_);
  if (checksum != from_little_endian(stored_.substr(frame.size()))) {
    throw Malformed("a frame fails its checksum");
  }
  chain_ = checksum;
  decompress(frame.substr(kHeaderBytes), content_size);
  next_offset_ += stored_.size();
  stored_.clear();
  return Frame{static_cast<FrameKind>(header[0]), content_};
}

void FrameReader::decompress(std::string_view stored, std::size_t size) {
  ZSTD_inBuffer in{stored.data(), stored.size(), 0};
  content_.clear();
  // With room for one byte too many, a full buffer always means that more may come.
  for (bool more = true; more && content_.size() <= size;) {
    const std::size_t had = content_.size();
    content_.resize(std::min(size + 1, had + kGrowthBytes));
    ZSTD_outBuffer out{content_.data(), content_.size(), had};
    if (ZSTD_isError(ZSTD_decompressStream(zstd_.get(), &out, &in)) != 0) {
      throw Malformed("a frame does not decompress");
    }
    more = in.pos < in.size || out.pos == out.size;
    content_.resize(out.pos);
  }
  if (content_.size() != size) throw Malformed("a frame is not of the size that it claims");
}

}  // namespace lowtide::replay::format
