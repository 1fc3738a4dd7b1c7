// Cuts what one bundle emits into batches, each for one reader on one shard.
#pragma once

#include <boost/container/small_vector.hpp>
#include <map>

#include "lowtide/engine/cluster/job.h"
#include "lowtide/engine/cluster/protocol.h"

namespace lowtide::cluster {

/// The most records in a batch, and about the most in a bundle.
inline constexpr std::uint32_t kBatchRecords = 1000;

class Router {
 public:
  /// `rotation` differs from bundle to bundle, so that spread batches do not all go one way.
  Router(const Job& job, Runtime& runtime, const Assignment& assignment, Place from,
         std::uint64_t rotation);

  /// `encoded` is the record as an Encoder writes it.
  void route(std::uint32_t output, const Record& record, std::string_view encoded);
  /// Another shard than this one, if there is one.
  ShardId other_shard();
  std::vector<Batch> finish();

 private:
  struct Lane {
    bool chosen = false;
    bool spread = false;
    std::uint32_t batch_records = 0;
    std::uint32_t small_batches = 0;  ///< How many more may be cut short.
    ShardId shard = 0;                ///< Of the open batch, unless keys decide.
  };
  struct OpenBatch {
    std::uint32_t records = 0;
    Timestamp earliest = kPlusInfinity;
    Bytes data;
  };
  struct Address {
    std::uint32_t reader = 0;
    ShardId shard = 0;
    Window window{};
    friend auto operator<=>(const Address&, const Address&) = default;
  };

  void choose_lane(std::uint32_t reader);
  std::pair<const Address, OpenBatch>& open_batch(std::uint32_t reader, ShardId shard,
                                                  const Window& window);
  void seal(const Address& address, OpenBatch& open);

  const Job& job_;
  Runtime& runtime_;
  const Assignment& assignment_;
  Place from_;
  ShardId shards_;
  std::uint64_t rotation_;
  const std::vector<Graph::Reader>& readers_;
  std::uint32_t full_batch_records_;
  boost::container::small_vector<Lane, 2> lanes_;
  std::map<Address, OpenBatch> open_;
  std::pair<const Address, OpenBatch>* last_open_ = nullptr;
  std::vector<Batch> sealed_;
};

}  // namespace lowtide::cluster
