// A lock service with a rare hang. Node 0 lends one lock, and each client borrows it once.
//
// Clients repeat every request until it is answered, so lost messages do no harm. The flaw is that
// the server lends the lock to whoever asks while it is free: a stale copy of a request can take it
// for a client that has already finished, and will never give it back.
#pragma once

#include <set>

#include "lowtide/engine/seam/runtime.h"

namespace lock_service {

using lowtide::NodeId;
using lowtide::Runtime;

inline constexpr NodeId kServer = 0;

enum class Word : std::uint8_t { kAcquire, kGranted, kRelease, kReleased };

struct Note final : lowtide::Message {
  explicit Note(Word its_word) : word(its_word) {}
  Word word;
};

inline void say(Runtime& runtime, NodeId to, Word word) {
  runtime.send(to, std::make_shared<Note>(word));
}

inline Word word_of(const lowtide::Envelope& mail) {
  return static_cast<const Note&>(*mail.message).word;
}

inline void serve(Runtime& runtime, bool fixed) {
  NodeId holder = lowtide::kNoNode;
  std::set<NodeId> served;
  while (const auto mail = runtime.receive(lowtide::kForever)) {
    if (word_of(*mail) == Word::kRelease) {
      if (holder == mail->from) holder = lowtide::kNoNode;
      served.insert(mail->from);
      say(runtime, mail->from, Word::kReleased);
    } else if (!fixed || !served.contains(mail->from)) {
      if (holder == lowtide::kNoNode) holder = mail->from;
      if (holder == mail->from) say(runtime, holder, Word::kGranted);
    }
  }
}

inline void ask(Runtime& runtime, Word request, Word answer) {
  for (;;) {
    say(runtime, kServer, request);
    const lowtide::Micros deadline_us = runtime.now_us() + lowtide::kSecond;
    while (const auto mail = runtime.receive(deadline_us)) {
      if (word_of(*mail) == answer) return;
    }
  }
}

inline void borrow(Runtime& runtime) {
  ask(runtime, Word::kAcquire, Word::kGranted);
  runtime.sleep(100 * lowtide::kMillisecond);
  ask(runtime, Word::kRelease, Word::kReleased);
}

}  // namespace lock_service
