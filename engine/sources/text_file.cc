// Offsets are bytes, and a line belongs to the restriction that holds its first byte.
#include "lowtide/engine/sources/text_file.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/sources/splittable.h"

namespace lowtide {
namespace {

class LineReader final : public Splittable {
 public:
  explicit LineReader(Blob text) : text_(std::move(text)) {}

  std::vector<Restriction> restrictions(const Record& /*element*/, Bundle& /*bundle*/) override {
    constexpr std::int64_t kShareBytes = 1 << 20;
    std::vector<Restriction> shares;
    for (std::int64_t from = 0; from < std::ssize(*text_); from += kShareBytes) {
      shares.push_back({from, std::min(from + kShareBytes, std::ssize(*text_))});
    }
    return shares;
  }

  Continuation read(Tracker& tracker) override {
    const auto from = static_cast<std::size_t>(tracker.rest().from);
    std::size_t start = from == 0 ? 0 : next_line(from - 1);
    while (tracker.claim(static_cast<std::int64_t>(start))) {
      const std::size_t end = next_line(start);
      std::string_view line = std::string_view(*text_).substr(start, end - start);
      if (start == 0 && line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
      const std::size_t ending = line.ends_with("\r\n") ? 2 : (line.ends_with('\n') ? 1 : 0);
      if (!line.empty()) tracker.emit({.value = Bytes(line.substr(0, line.size() - ending))});
      start = end;
    }
    return Continuation::stop();
  }

  std::string position(const Restriction& rest) const override {
    return fmt::format("byte {} of {}", rest.from, rest.to);
  }
  std::int64_t claims_per_bundle() const override { return 1000; }

 private:
  std::size_t next_line(std::size_t offset) const {
    const std::size_t newline = text_->find('\n', offset);
    return newline == Bytes::npos ? text_->size() : newline + 1;
  }

  Blob text_;
};

}  // namespace

Bytes read_file(const std::string& path, std::uint64_t most_bytes) {
  const auto refuse = [&path](const std::string& cause) {
    return InputError(fmt::format("cannot read {}: {}", path, cause));
  };
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw refuse(error.message());
  // A pipe or a device could not be read again for a replay.
  if (!std::filesystem::is_regular_file(status)) throw refuse("it is not a regular file");
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw refuse(error.message());
  if (size > most_bytes) {
    throw refuse(fmt::format("it is larger than the limit of {} MiB", most_bytes >> 20));
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) throw refuse(std::generic_category().message(errno));
  Bytes content(size, '\0');
  if (!file.read(content.data(), std::ssize(content))) throw refuse("it ended early");
  return content;
}

ProcessorFactory text_lines(Blob text) {
  return splittable([text = std::move(text)] { return std::make_unique<LineReader>(text); });
}

}  // namespace lowtide
