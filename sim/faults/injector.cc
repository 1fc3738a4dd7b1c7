#include "lowtide/sim/faults/injector.h"

namespace lowtide::sim {
namespace {

// From well under a typical retry interval to well over a typical failure detector's patience.
constexpr Micros kShortestFault = kMillisecond;
constexpr Micros kLongestFault = 30 * kSecond;
constexpr std::size_t kUsualOwnKinds = 4;

FaultKind built_in_kind(std::string_view name) {
  if (name == fault::kDrop || name == fault::kStorageError) return {std::string(name), 0, 0};
  if (name == fault::kUnknownCommit) return {std::string(name), 0, 1};
  return {std::string(name), kShortestFault, kLongestFault};
}

bool is_appointment(Kind kind, const Fault& fault) {
  return strikes_nodes(kind) && fault.entity != kAny && fault.at.unit != Moment::Unit::kOccurrence;
}

Strike draw_strike(Random& random, Kind kind, const FaultKind& about, std::uint32_t entity,
                   std::uint32_t nodes) {
  Strike strike;
  // A range that starts above 0 and is wide is one of magnitudes, such as a duration.
  const bool magnitudes = about.min_amount > 0 && about.max_amount / about.min_amount >= 100;
  strike.amount = magnitudes ? random.log_uniform(about.min_amount, about.max_amount)
                             : random.between(about.min_amount, about.max_amount);
  if (kind == Kind::kClockSkew && random.one_in(2)) strike.amount = -strike.amount;
  if (cuts_links(kind) && nodes > 1 && !random.one_in(3)) {
    strike.peer = static_cast<std::uint32_t>((entity + 1 + random.below(nodes - 1)) % nodes);
  }
  return strike;
}

}  // namespace

Injector::Injector(Plan& plan, Progress& progress)
    : plan_(plan), progress_(progress), horizon_(plan.draw_faults ? horizon_of(plan.seed) : 0) {
  kinds_.reserve(kBuiltInKinds.size() + kUsualOwnKinds);
  for (const std::string_view name : kBuiltInKinds) append_kind(built_in_kind(name));
  for (const Fault& fault : plan.faults) {
    const auto kind =
        static_cast<Kind>(std::ranges::find(kBuiltInKinds, fault.kind) - kBuiltInKinds.begin());
    if (is_appointment(kind, fault)) appointments_.push_back({kind, fault});
  }
  note_last_moments(plan.faults);
}

void Injector::note_last_moments(const std::vector<Fault>& faults) {
  last_step_ = last_time_us_ = -1;
  for (const Fault& fault : faults) {
    if (fault.at.unit == Moment::Unit::kStep) last_step_ = std::max(last_step_, fault.at.value);
    if (fault.at.unit == Moment::Unit::kTime)
      last_time_us_ = std::max(last_time_us_, fault.at.value);
  }
}

Kind Injector::add_kind(const FaultKind& kind) {
  const auto known = std::ranges::find_if(
      kinds_, [&](const KindState& state) { return state.about.name == kind.name; });
  return known == kinds_.end() ? append_kind(kind) : static_cast<Kind>(known - kinds_.begin());
}

Kind Injector::append_kind(FaultKind kind) {
  const auto number = static_cast<Kind>(kinds_.size());
  KindState& state = kinds_.emplace_back();
  state.about = std::move(kind);
  state.rate = fault_rate(plan_, state.about.name);
  for (const Fault& fault : plan_.faults) {
    if (stopped_ || fault.kind != state.about.name || is_appointment(number, fault)) continue;
    state.scripted.push_back({fault});
    ++scripted_left_;
  }
  return number;
}

Injector::Chances& Injector::chances_of(KindState& state, std::uint32_t entity,
                                        std::uint32_t receiver) const {
  constexpr std::uint32_t kNear = 8;
  const bool near = entity < kNear && (receiver < kNear || receiver == kAny);
  if (near && state.near_chances.empty())
    state.near_chances.resize(receiver == kAny ? kNear : kNear * kNear);
  std::optional<Chances>& chances =
      near ? state.near_chances[receiver == kAny ? entity : receiver * kNear + entity]
           : state.far_chances[std::uint64_t{entity} << 32U | receiver];
  if (!chances) chances = Chances{Random(plan_.seed, key_of(state.about.name), entity, receiver)};
  return *chances;
}

std::optional<Strike> Injector::consider(Kind kind, KindState& state, std::uint32_t entity,
                                         std::uint32_t peer) {
  const std::uint32_t receiver = strikes_messages(kind) ? peer : kAny;
  Chances& chances = chances_of(state, entity, receiver);
  const std::int64_t number = chances.count++;
  std::optional<Strike> strike;
  if (!state.scripted.empty()) strike = take_scripted(kind, entity, receiver);
  if (!strike && may_draw(state) && progress_.step >= state.rate.onset) {
    Random random = chances.draws.with(number);
    if (!random.one_in(state.rate.one_in)) return {};
    --state.rate.cap;
    strike = draw_strike(random, kind, state.about, entity, peer);
  }
  if (!strike) return {};
  progress_.report(Fault{.kind = state.about.name,
                         .entity = entity,
                         .peer = cuts_links(kind) ? strike->peer : receiver,
                         .at = {Moment::Unit::kOccurrence, number},
                         .amount = strike->amount});
  return strike;
}

void Injector::begin_burst(std::uint64_t key) {
  if (!plan_.draw_faults || stopped_) return;
  burst_end_ = progress_.step + burst_length(plan_.seed, key);
  for (KindState& state : kinds_) state.burst = burst_rate(plan_, key, state.about.name);
}

void Injector::begin_detour(std::uint64_t seed) {
  if (!plan_.draw_faults || stopped_) return;
  horizon_ = 0;
  burst_seed_ = seed;
  burst_end_ = progress_.step + detour_length(seed);
  for (KindState& state : kinds_) state.burst = detour_rate(plan_, seed, state.about.name);
}

// All the chances of one step draw alike. So the first of them strikes if any does, as it would if
// the fault were scripted for this time.
std::optional<Fault> Injector::draw_in_burst(Kind kind, std::uint32_t entity, std::uint32_t peer) {
  KindState& state = kinds_[static_cast<std::size_t>(kind)];
  if (state.burst.cap == 0 || !in_burst()) return {};
  const std::uint32_t receiver = strikes_messages(kind) ? peer : kAny;
  Random random(burst_seed_, key_of("burst"), key_of(state.about.name), entity, receiver,
                progress_.step);
  if (!random.one_in(state.burst.one_in)) return {};
  --state.burst.cap;
  const Strike strike = draw_strike(random, kind, state.about, entity, peer);
  return Fault{.kind = state.about.name,
               .entity = entity,
               .peer = cuts_links(kind) ? strike.peer : receiver,
               .at = {Moment::Unit::kTime, progress_.elapsed_us},
               .amount = strike.amount};
}

// Of several that are due, one strikes now and the others at the chances that follow.
std::optional<Strike> Injector::take_scripted(Kind kind, std::uint32_t entity,
                                              std::uint32_t receiver) {
  auto& scripted = kinds_[static_cast<std::size_t>(kind)].scripted;
  auto due = scripted.end();
  for (auto it = scripted.begin(); it != scripted.end(); ++it) {
    const Fault& fault = it->fault;
    if (fault.entity != kAny && fault.entity != entity) continue;
    if (receiver != kAny && fault.peer != kAny && fault.peer != receiver) continue;
    if (cuts_links(kind) && fault.peer == entity) continue;
    if (is_due(fault.at, it->chances++) && due == scripted.end()) due = it;
  }
  if (due == scripted.end()) return {};
  const Strike strike{.amount = due->fault.amount, .peer = due->fault.peer};
  scripted.erase(due);
  --scripted_left_;
  return strike;
}

bool Injector::is_due(const Moment& at, std::int64_t chance) const {
  if (at.unit == Moment::Unit::kTime) return progress_.elapsed_us >= at.value;
  if (at.unit == Moment::Unit::kStep) return static_cast<std::int64_t>(progress_.step) >= at.value;
  return chance >= at.value;
}

Micros Injector::lasts(Micros span_us) {
  const Micros end_us = after(progress_.elapsed_us, std::max<Micros>(span_us, 0));
  calm_from_us_ = std::max(calm_from_us_, end_us);
  return end_us;
}

bool Injector::healed() const {
  return !drawing() && !in_burst() && progress_.elapsed_us >= calm_from_us_ &&
         progress_.elapsed_us > last_time_us_ &&
         static_cast<std::int64_t>(progress_.step) > last_step_;
}

void Injector::keep_only(const std::vector<Fault>& faults) {
  plan_.faults = faults;  // For the kinds that are added later.
  for (KindState& state : kinds_) {
    scripted_left_ -= std::erase_if(state.scripted, [&faults](const Scripted& each) {
      return std::ranges::count(faults, each.fault) == 0;
    });
  }
  note_last_moments(faults);
}

void Injector::stop_all() {
  stop_drawing();
  stopped_ = true;
  for (KindState& state : kinds_) state.scripted.clear();
  scripted_left_ = 0;
  last_step_ = -1;
  last_time_us_ = -1;
}

}  // namespace lowtide::sim
