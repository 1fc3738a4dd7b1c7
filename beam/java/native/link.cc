#include "lowtide/beam/java/native/link.h"

#include <unistd.h>

#include <cstring>
#include <system_error>
#include <utility>

#include "lowtide/replay/process/run_channel.h"

namespace lowtide::beam::java {
namespace {

using Length = std::uint32_t;
static_assert(std::endian::native == std::endian::little);

}  // namespace

void Link::send(ToJvm kind, const std::function<void(Encoder&)>& write_fields) {
  Bytes message(sizeof(Length), '\0');
  Encoder out(message);
  write_fields(out.number(static_cast<std::uint64_t>(kind)));
  const auto length = static_cast<Length>(message.size() - sizeof(Length));
  std::memcpy(message.data(), &length, sizeof length);
  try {
    replay::write_fully(to_jvm_, message);
  } catch (const std::system_error&) {
    return;  // The JVM has died, and the next `receive` says so.
  }
}

std::pair<FromJvm, Decoder> Link::receive() {
  Length length = 0;
  fill(sizeof length);
  std::memcpy(&length, received_.data() + taken_, sizeof length);
  taken_ += sizeof length;
  fill(length);
  Decoder in(std::string_view(received_).substr(taken_, length));
  taken_ += length;
  if (after_receiving_) after_receiving_();
  const auto kind = read_enum<FromJvm>(in);
  return {kind, in};
}

void Link::fill(std::size_t size) {
  constexpr std::size_t kLeastRead = 4096;
  while (received_.size() - taken_ < size) {
    received_.erase(0, std::exchange(taken_, 0));
    if (await_) await_();
    const std::size_t had = received_.size();
    received_.resize(had + std::clamp(size - had, kLeastRead, kLeastRead * 16));
    const ssize_t got =
        TEMP_FAILURE_RETRY(read(from_jvm_, received_.data() + had, received_.size() - had));
    if (got <= 0) throw JvmLost{.blame = {.cause = "process-died"}};
    received_.resize(had + static_cast<std::size_t>(got));
  }
}

}  // namespace lowtide::beam::java
