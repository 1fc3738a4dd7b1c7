// The coordinator's sum of the workers' reports.
//
//   input  = max(previous, min(upstream outputs, pending elements))
//   output = max(previous, min(input, holds))
//
// A report costs only the stages that it names and those whose watermarks it moves.
#pragma once

#include <boost/container/flat_set.hpp>

#include "lowtide/engine/cluster/job.h"
#include "lowtide/engine/cluster/protocol.h"
#include "lowtide/engine/cluster/store.h"

namespace lowtide::cluster {

class Watermarks {
 public:
  Watermarks(const Job& job, Node node);

  /// Takes up the values that an earlier coordinator stored.
  void restore(const StageWatermarks& stored);
  void take(const ShardReport& report);

  /// Whether every shard has reported to this coordinator. Until then nothing can move.
  bool informed() const { return unheard_shards_ == 0; }
  /// The first stage whose watermarks may be out of date.
  std::optional<StageId> first_stale() const;
  /// Brings all stages up to date, notes each move in the journal, and returns those that moved.
  std::vector<StageId> advance(Journal& journal);

  const StageWatermarks& of(StageId stage) const { return stages_[stage].watermarks; }
  /// The stage's places that are not idle.
  const std::vector<PlaceReport>& places(StageId stage) const { return stages_[stage].places; }
  bool finished(StageId stage) const { return of(stage).output == kPlusInfinity; }
  bool all_finished() const { return unfinished_stages_ == 0; }
  bool busy(ShardId shard) const { return shards_[shard].busy_places != 0; }
  bool any_busy() const { return busy_places_ != 0; }
  /// The epoch of the owner whose report stands for the shard; 0 if there is none.
  Epoch reported_epoch(ShardId shard) const { return shards_[shard].epoch; }

 private:
  struct StageState {
    StageWatermarks watermarks;
    std::vector<PlaceReport> places;
  };
  struct ShardState {
    Epoch epoch = 0;
    std::uint32_t busy_places = 0;
    boost::container::flat_set<StageId> stages;  ///< Those with an entry in `places`.
  };

  void set(const PlaceReport& report, Epoch epoch, bool always_tell);
  event::WatermarkMoved input_bound(StageId stage) const;
  event::WatermarkMoved output_bound(StageId stage) const;

  const Job& job_;
  Node node_;
  std::vector<StageState> stages_;
  std::vector<ShardState> shards_;
  boost::container::flat_set<StageId, std::greater<>> stale_;  ///< The first stage last.
  std::uint32_t unheard_shards_;
  std::uint32_t unfinished_stages_;
  std::uint32_t busy_places_ = 0;
};

}  // namespace lowtide::cluster
