// Turns the entries of a run into lines: those that pass a filter, within a range of steps.
#pragma once

#include <set>

#include "lowtide/replay/format/entry.h"

namespace lowtide::tools {

struct ListingFilter {
  sim::Step first_step = 0;
  /// Any stage with one of these in its label or in a fused member's, in any letter case.
  std::vector<std::string> transforms{};
  std::optional<NodeId> node{};
};

class Listing : public replay::TraceSink {
 public:
  using Output = std::function<void(const replay::Stamp& stamp, const std::string& what)>;
  Listing(ListingFilter filter, Output output);

  void event(const replay::Stamp& stamp, const Event& event) override;
  void decision(const replay::Stamp& stamp, const sim::Decision& decision) override;

  /// Throws InputError if the filter names a transform or a worker that no job has had.
  void check_filter() const;

 private:
  void adopt(const event::JobPlanned& job);
  bool concerns_chosen_stage(const Event& event);

  ListingFilter filter_;
  Output output_;
  std::vector<StageInfo> stages_;
  std::set<StageId> chosen_;
  std::set<WorkId>
      chosen_work_;  ///< The event that closes a piece of work does not name its stage.
  std::set<std::string> found_;
  std::uint32_t most_workers_ = 0;
};

}  // namespace lowtide::tools
