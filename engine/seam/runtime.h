// Everything a node may learn from, or do to, the world outside its own memory.
//
// A node that uses nothing else is a deterministic function of what these calls return.
#pragma once

#include <string_view>

#include "lowtide/engine/seam/storage.h"

namespace lowtide {

/// The base of whatever nodes send. A message is immutable once sent.
struct Message {
  virtual ~Message() = default;
};
using MessagePtr = std::shared_ptr<const Message>;

struct Envelope {
  NodeId from = kNoNode;
  MessagePtr message;
};

/// A place where several behaviours are equally correct. `name` must outlive the call.
struct ChoiceSite {
  constexpr explicit ChoiceSite(std::string_view site_name) : name(site_name) {
    for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
  }
  std::string_view name;
  std::uint64_t hash = 0xcbf29ce484222325U;  ///< FNV-1a of the name.
};

/// Thrown from a blocking call to unwind a node that has crashed or whose cluster is shutting down.
/// It is no `std::exception`, so that handlers of ordinary errors let it through.
struct NodeHalted {};

/// One life of one node. Never make a blocking call in a `catch` block or a destructor.
class Runtime {
 public:
  virtual ~Runtime() = default;

  virtual NodeId self() const = 0;

  /// This node's clock. It never goes back within a life, and may disagree with other nodes'.
  virtual Micros now_us() = 0;
  /// Blocks. A span of 0 only lets others run.
  virtual void sleep(Micros span_us) = 0;

  /// Does not block. The message may be lost, late or delivered twice.
  virtual void send(NodeId to, MessagePtr message) = 0;
  /// Blocks until a message arrives or this node's clock reaches the deadline. With a message
  /// waiting or the deadline past, it returns at once.
  virtual std::optional<Envelope> receive(Micros deadline_us) = 0;

  /// Blocks until a message arrives. Instead of throwing NodeHalted it may give nothing, and the
  /// node must then return at once. That is far quicker, for a node that has nothing left to undo.
  virtual std::optional<Envelope> linger() { return receive(kForever); }

  /// These three block. An empty optional is an error worth another try.
  virtual CommitStatus commit(const Transaction& transaction) = 0;
  virtual std::optional<Row> read(TableId table, const Bytes& key) = 0;
  /// One consistent view of a table, in the order of its keys' bytes.
  virtual std::optional<std::vector<Row>> scan(TableId table) = 0;

  /// One of `options` behaviours, where 0 is the plain one. `entity` says what the choice is about.
  virtual std::uint32_t choose(const ChoiceSite& site, std::uint32_t entity,
                               std::uint32_t options) = 0;
};

/// What a node runs, from the top, in each of its lives.
using NodeMain = std::function<void(Runtime&)>;

}  // namespace lowtide
