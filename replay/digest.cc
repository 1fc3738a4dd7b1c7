#include "lowtide/replay/digest.h"

#include "lowtide/engine/seam/runtime.h"

namespace lowtide::replay {
namespace {

/// Keeps equal numbers from different kinds of entry apart.
enum class DigestTag : std::uint8_t { kWatermark, kCommit, kJob, kFault, kChoice, kDeviation };

std::uint64_t name_hash(std::string_view name) { return ChoiceSite(name).hash; }

}  // namespace

void Digest::mix_word(std::uint64_t word) {
  // Each round is a bijection of the state, so one changed word always changes the digest.
  value_ = (value_ ^ word) * 0xff51afd7ed558ccdU + 0x2545f4914f6cdd1dU;
  value_ ^= value_ >> 32;
}

void Digest::add(const Stamp& stamp, const Event& event) {
  if (const auto* moved = std::get_if<event::WatermarkMoved>(&event)) {
    mix(DigestTag::kWatermark, stamp.step, moved->stage, moved->edge, moved->value);
  } else if (const auto* commit = std::get_if<event::BundleCommitted>(&event)) {
    mix(DigestTag::kCommit, stamp.step, commit->place.stage, commit->place.shard, commit->emitted,
        commit->output_digest);
  } else if (const auto* changed = std::get_if<event::JobChanged>(&event)) {
    mix(DigestTag::kJob, stamp.step, changed->state);
  }
}

void Digest::add(const Stamp& stamp, const sim::Decision& decision) {
  if (const auto* deviation = std::get_if<sim::Deviation>(&decision)) {
    mix(DigestTag::kDeviation, deviation->step, deviation->task);
  } else if (const auto* choice = std::get_if<sim::Choice>(&decision)) {
    mix(DigestTag::kChoice, stamp.step, name_hash(choice->site), choice->entity, choice->value);
  } else if (const auto* fault = std::get_if<sim::Fault>(&decision)) {
    mix(DigestTag::kFault, stamp.step, name_hash(fault->kind), fault->entity, fault->peer,
        fault->amount);
  }
}

}  // namespace lowtide::replay
