#include "lowtide/tools/sweep/guide.h"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "lowtide/engine/events/errors.h"
#include "lowtide/sim/random.h"

namespace lowtide::tools {
namespace {

constexpr std::uint64_t kSmallestRound = 16;
constexpr std::uint64_t kLargestRound = 512;
/// A round is this fraction of the runs before it.
constexpr std::uint64_t kRoundDivisor = 4;
constexpr std::size_t kMostLeads = 20'000;
constexpr std::size_t kMostDetours = 5;
/// A lead that is far into its run is followed by so many runs at once, which share a checkpoint.
constexpr std::uint64_t kSiblings = 4;

/// One run in so many is a plain seed.
constexpr std::uint64_t kFreshOneIn = 16;

std::uint64_t kind_of_sight(std::uint64_t sight) {
  return sight >> replay::Sight::kCircumstanceBits;
}

}  // namespace

Routes Guide::next_runs(const Seeds& seeds, std::uint64_t done) {
  if (round_.empty()) plan_round(seeds, done);
  return {{0, 1, std::min<std::uint64_t>(round_.size(), seeds.count - done)},
          {round_.begin(), round_.end()}};
}

// Each kind of sight has a share, however many circumstances it was met in. Within that, the rarer
// leads and those that were followed least get more. Square roots are exact on every machine.
Guide::Weights Guide::weigh_leads() {
  struct Kind {
    double weight = 0;
    std::uint64_t reached = 0;
  };
  const auto weight_of = [](const Lead& lead) {
    return 1 / std::sqrt(static_cast<double>(lead.reached + lead.followed));
  };
  std::map<std::uint64_t, Kind> kinds;
  for (const auto& [sight, lead] : leads_) {
    Kind& kind = kinds[kind_of_sight(sight)];
    kind.weight += weight_of(lead);
    kind.reached = std::max(kind.reached, lead.reached);
  }
  constexpr double kWhole = 1e12;
  Weights weights;
  std::uint64_t total = 0;
  for (auto& [sight, lead] : leads_) {
    const Kind& kind = kinds[kind_of_sight(sight)];
    const double share = kWhole / std::sqrt(std::sqrt(static_cast<double>(kind.reached)));
    total += 1 + static_cast<std::uint64_t>(share * weight_of(lead) / kind.weight);
    weights.emplace_back(total, &lead);
  }
  return weights;
}

void Guide::plan_round(const Seeds& seeds, std::uint64_t done) {
  const Weights weights = weigh_leads();
  const std::uint64_t size = std::clamp(done / kRoundDivisor, kSmallestRound, kLargestRound);
  while (round_.size() < size) {
    const std::uint64_t number = seeds.at(done + round_.size());
    sim::Random random(number, sim::key_of("guide"));
    if (weights.empty() || random.one_in(kFreshOneIn)) {
      round_.push_back({number});
      continue;
    }
    const std::uint64_t drawn = random.below(weights.back().first);
    Lead& lead = *std::ranges::upper_bound(weights, drawn, {}, &Weights::value_type::first)->second;
    for (std::uint64_t left = lead.step < kFarStep ? 1 : kSiblings; left > 0; --left) {
      ++lead.followed;
      Route route = lead.route;
      route.detours.push_back({lead.step, seeds.at(done + round_.size())});
      round_.push_back(std::move(route));
    }
  }
}

void Guide::learn(const replay::Outcome& outcome) {
  const Route route = std::move(round_.front());
  round_.pop_front();
  // What follows a failure would mostly fail in the same way.
  if (outcome.verdict != replay::Verdict::kOk) return;
  const bool may_lead = route.detours.size() < kMostDetours;
  for (const auto& [sight, step] : outcome.sights) {
    if (!route.detours.empty() && step <= route.detours.back().step) continue;
    const auto known = leads_.find(sight);
    if (known == leads_.end()) {
      if (may_lead && leads_.size() < kMostLeads) leads_[sight] = {route, step, 1};
      continue;
    }
    // Any of the runs that reached it is as likely to be the lead, so that its past varies.
    Lead& lead = known->second;
    if (!sim::Random(route.number(), sight).one_in(++lead.reached) || !may_lead) continue;
    lead.route = route;
    lead.step = step;
  }
}

void Guide::merge(const Guide& other) {
  leads_.insert(other.leads_.begin(), other.leads_.end());
  round_.clear();
}

std::vector<std::string> Guide::saved_leads() const {
  std::vector<std::string> lines;
  lines.reserve(leads_.size());
  for (const auto& [sight, lead] : leads_) {
    lines.push_back(fmt::format("{} {} {} {} {}", sight, lead.reached, lead.followed, lead.step,
                                lead.route.text()));
  }
  return lines;
}

std::vector<std::string> Guide::saved_round() const {
  std::vector<std::string> lines;
  lines.reserve(round_.size());
  for (const Route& route : round_) lines.push_back(route.text());
  return lines;
}

Guide Guide::restore(const std::vector<std::string>& leads, const std::vector<std::string>& round) {
  Guide guide;
  for (const std::string& line : leads) {
    std::istringstream words(line);
    std::uint64_t sight = 0;
    Lead lead;
    std::string route;
    if (!(words >> sight >> lead.reached >> lead.followed >> lead.step >> route) ||
        lead.reached == 0)
      throw InputError("'" + line + "' is no lead of a guided sweep");
    lead.route = Route::parse(route);
    guide.leads_[sight] = std::move(lead);
  }
  for (const std::string& line : round) guide.round_.push_back(Route::parse(line));
  return guide;
}

}  // namespace lowtide::tools
