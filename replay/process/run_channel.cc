#include "lowtide/replay/process/run_channel.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <system_error>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/reader.h"

namespace lowtide::replay {
namespace {

constexpr char kWantsTrace = 1;
constexpr char kWantsDebugger = 2;
constexpr char kWantsIsolation = 4;

/// The first byte of an answer. Anything else is what the interpreter wrote as it crashed.
constexpr char kOutcomeAnswer = 1;
constexpr char kInputErrorAnswer = 2;
constexpr char kBugAnswer = 3;

[[noreturn]] void throw_errno() {
  throw std::system_error(errno, std::generic_category(), "talking to the program's process");
}

template <typename Call>
std::size_t without_interruption(Call call) {
  const ssize_t result = TEMP_FAILURE_RETRY(call());
  if (result < 0) throw_errno();
  return static_cast<std::size_t>(result);
}

void send_request(int server, Wants wants, const std::array<int, 4>& descriptors) {
  auto flags =
      static_cast<char>((wants.trace ? kWantsTrace : 0) | (wants.debugger ? kWantsDebugger : 0) |
                        (wants.isolation ? kWantsIsolation : 0));
  iovec payload{&flags, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> control{};
  const msghdr message{.msg_iov = &payload,
                       .msg_iovlen = 1,
                       .msg_control = control.data(),
                       .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof descriptors);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), descriptors.data(), sizeof descriptors);
  without_interruption([&] { return sendmsg(server, &message, MSG_NOSIGNAL); });
}

/// Waits until there is something to read, or never will be.
bool has_more(int socket) {
  char first = 0;
  return without_interruption([&] { return recv(socket, &first, 1, MSG_PEEK); }) != 0;
}

struct Relayed {
  bool began = false;
  bool ended = false;
  Stamp last{};
};

/// Returns once the run's process has answered or died.
Relayed relay_trace(int socket, TraceSink* sink) {
  if (!has_more(socket) || sink == nullptr) return {};
  RecordingReader reader(
      [socket](char* buffer, std::size_t size) {
        return without_interruption([&] { return read(socket, buffer, size); });
      },
      "the program's trace");
  const bool ended = reader.feed(*sink);
  has_more(socket);
  return {.began = true, .ended = ended, .last = reader.last_stamp()};
}

std::string read_file(int fd) {
  std::string bytes(without_interruption([&] { return lseek(fd, 0, SEEK_END); }), '\0');
  bytes.resize(without_interruption([&] { return pread(fd, bytes.data(), bytes.size(), 0); }));
  return bytes;
}

Outcome outcome_of_answer(const std::string& answer, const Input& input) {
  switch (answer[0]) {
    case kOutcomeAnswer:
      return decode_outcome(std::string_view(answer).substr(1));
    case kInputErrorAnswer:
      throw InputError(answer.substr(1));
    case kBugAnswer:
      throw std::runtime_error(answer.substr(1));
    default:
      return {.verdict = Verdict::kWrong,
              .blame = {{input.path, kProcessDied,
                         answer.empty() ? "the process was killed, or called os._exit" : answer}}};
  }
}

}  // namespace

Descriptor::Descriptor(int fd) : fd_(fd) {
  if (fd < 0) throw_errno();
}

Descriptor::~Descriptor() { close(fd_); }

void write_fully(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(
        without_interruption([&] { return write(fd, bytes.data(), bytes.size()); }));
  }
}

Outcome request_run(const Descriptor& server, const RunSpec& spec, TraceSink* sink, Wants wants) {
  const Descriptor spec_file(memfd_create("spec", MFD_CLOEXEC));
  const Descriptor answer_file(memfd_create("answer", MFD_CLOEXEC));
  write_fully(spec_file.get(), encode(spec));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno();
  const Descriptor trace(ends[0]);
  {
    const Descriptor far_end(ends[1]);
    wants.trace = sink != nullptr;
    send_request(server.get(), wants,
                 {spec_file.get(), far_end.get(), answer_file.get(), STDERR_FILENO});
  }

  const Relayed relayed = relay_trace(trace.get(), sink);
  Outcome outcome = outcome_of_answer(read_file(answer_file.get()), spec.input);
  outcome.seed = spec.plan.seed;
  if (sink != nullptr && !relayed.ended) {
    outcome.steps = relayed.last.step;
    outcome.elapsed_us = relayed.last.elapsed_us;
    if (!relayed.began) sink->begin(spec);
    sink->end(outcome);
  }
  return outcome;
}

std::unique_ptr<Descriptor> request_pause(const Descriptor& server, const RunSpec& spec) {
  const Descriptor spec_file(memfd_create("spec", MFD_CLOEXEC));
  const Descriptor answer_file(memfd_create("answer", MFD_CLOEXEC));
  write_fully(spec_file.get(), encode(spec));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno();
  auto paused = std::make_unique<Descriptor>(ends[0]);
  {
    const Descriptor far_end(ends[1]);
    send_request(server.get(), {},
                 {spec_file.get(), far_end.get(), answer_file.get(), STDERR_FILENO});
  }
  return has_more(paused->get()) ? std::move(paused) : nullptr;
}

std::unique_ptr<Request> Request::receive(int socket) {
  char flags = 0;
  iovec payload{&flags, 1};
  std::array<int, 4> descriptors{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> control{};
  msghdr message{.msg_iov = &payload,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) <= 0) return nullptr;
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (header == nullptr || (message.msg_flags & MSG_CTRUNC) != 0) return nullptr;
  std::memcpy(descriptors.data(), CMSG_DATA(header), sizeof descriptors);
  const Wants wants{(flags & kWantsTrace) != 0, (flags & kWantsDebugger) != 0,
                    (flags & kWantsIsolation) != 0};
  return std::make_unique<Request>(wants, descriptors);
}

Request::Request(Wants wants, const std::array<int, 4>& descriptors)
    : wants_(wants),
      spec_(descriptors[0]),
      trace_(descriptors[1]),
      answer_(descriptors[2]),
      output_(descriptors[3]) {}

RunSpec Request::spec() const { return decode_run_spec(read_file(spec_.get())); }

void Request::pass_to(int socket) const {
  send_request(socket, wants_, {spec_.get(), trace_.get(), answer_.get(), output_.get()});
}

void Request::announce_pause() const { write_fully(trace_.get(), "p"); }

void Request::answer(const Outcome& outcome) const { answer(kOutcomeAnswer, encode(outcome)); }

void Request::answer(const std::exception& error) const {
  const bool is_inputs = dynamic_cast<const InputError*>(&error) != nullptr;
  answer(is_inputs ? kInputErrorAnswer : kBugAnswer, error.what());
}

void Request::answer(char kind, std::string_view content) const {
  write_fully(answer_.get(), kind + std::string(content));
  shutdown(trace_.get(), SHUT_WR);
}

}  // namespace lowtide::replay
