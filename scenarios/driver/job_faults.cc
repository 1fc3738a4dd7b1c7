#include "lowtide/scenarios/driver/job_faults.h"

#include "lowtide/sim/faults/kinds.h"

namespace lowtide::scenarios {
namespace {

constexpr const char* kBundleRetry = "bundle-retry";
constexpr ChoiceSite kBundleRetrySite(kBundleRetry);

/// Calls `chance` before and after each bundle, which fails if that gives a reason.
class FallibleProcessor final : public Processor {
 public:
  using Chance = std::function<const char*(Bundle& bundle, bool has_run)>;

  FallibleProcessor(std::unique_ptr<Processor> inner, Chance chance)
      : inner_(std::move(inner)), chance_(std::move(chance)) {}

  void process(Bundle& bundle) override {
    if (const char* reason = chance_(bundle, false)) return bundle.fail_transiently(reason);
    inner_->process(bundle);
    if (const char* reason = chance_(bundle, true)) bundle.fail_transiently(reason);
  }
  void finalize() override { inner_->finalize(); }
  void close() override { inner_->close(); }

 private:
  std::unique_ptr<Processor> inner_;
  Chance chance_;
};

}  // namespace

const std::vector<std::string>& all_fault_kinds() {
  static const std::vector<std::string> kinds = [] {
    std::vector<std::string> all(sim::kBuiltInKinds.begin(), sim::kBuiltInKinds.end());
    all.insert(all.end(), {job_fault::kBundleFailureBefore, job_fault::kBundleFailureAfter,
                           job_fault::kRescale});
    return all;
  }();
  return kinds;
}

JobFaults::JobFaults(sim::World& world, std::uint32_t most_workers)
    : world_(world),
      before_(world.add_fault_kind({job_fault::kBundleFailureBefore})),
      after_(world.add_fault_kind({job_fault::kBundleFailureAfter})),
      rescale_(world.add_fault_kind({job_fault::kRescale, 1, most_workers})) {}

void JobFaults::infect(Graph& graph, bool choose_retries) {
  retrying_.clear();
  graph.wrap_processors([=, this](StageId, ProcessorFactory make) -> ProcessorFactory {
    return [=, this, make = std::move(make)](NodeId worker) {
      return std::make_unique<FallibleProcessor>(
          make(worker), [=, this](Bundle& bundle, bool has_run) -> const char* {
            if (has_run && choose_retries && chooses_retry(bundle)) return kBundleRetry;
            if (!world_.strikes(has_run ? after_ : before_, worker)) return nullptr;
            return has_run ? job_fault::kBundleFailureAfter : job_fault::kBundleFailureBefore;
          });
    };
  });
}

// A retry is not itself chosen, or a seed that always chooses one would never commit.
bool JobFaults::chooses_retry(Bundle& bundle) {
  if (retrying_.erase(bundle.place()) != 0 || bundle.choose(kBundleRetrySite, 2) == 0) return false;
  retrying_.insert(bundle.place());
  return true;
}

std::optional<std::uint32_t> JobFaults::rescale() {
  const auto workers = world_.strikes(rescale_, kCoordinator);
  if (!workers) return std::nullopt;
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(*workers, 1, kNoNode));
}

}  // namespace lowtide::scenarios
