#include "lowtide/scenarios/defects/defects.h"

#include <array>

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/defects/runtime_interceptor.h"

namespace lowtide::scenarios {
namespace {

struct NamedDefect {
  std::string_view name;
  defects::Defect (*make)();
};

constexpr std::array<NamedDefect, 16> kDefects = {{
    {"leaked-hold", defects::leaked_hold},
    {"missed-wakeup", defects::missed_wakeup},
    {"inactive-input-pins-watermark", defects::inactive_input_pins_watermark},
    {"premature-watermark", defects::premature_watermark},
    {"pending-work-dropped", defects::pending_work_dropped},
    {"final-commit-skipped", defects::final_commit_skipped},
    {"wait-cycle", defects::wait_cycle},
    {"stop-handshake-stuck", defects::stop_handshake_stuck},
    {"drain-not-delivered", defects::drain_not_delivered},
    {"end-of-time-overflow", defects::end_of_time_overflow},
    {"finished-source-holds-watermark", defects::finished_source_holds_watermark},
    {"stale-update-accepted", defects::stale_update_accepted},
    {"doubt-taken-for-fence", defects::doubt_taken_for_fence},
    {"scan-resumed-too-late", defects::scan_resumed_too_late},
    {"resends-stop-after-two-moves", defects::resends_stop_after_two_moves},
    {"former-report-accepted", defects::former_report_accepted},
}};

thread_local StrikeWatch* strike_watch = nullptr;

}  // namespace

StrikeWatch::StrikeWatch() { strike_watch = this; }
StrikeWatch::~StrikeWatch() { strike_watch = nullptr; }

std::vector<std::string> defect_names() {
  std::vector<std::string> names;
  names.reserve(kDefects.size());
  for (const NamedDefect& defect : kDefects) names.emplace_back(defect.name);
  return names;
}

NodeWrapper plant_defect(std::string_view name, const sim::World& world) {
  const auto* found = std::ranges::find(kDefects, name, &NamedDefect::name);
  if (found == kDefects.end()) throw InputError("there is no defect '" + std::string(name) + "'");
  const auto strike = [&world] {
    if (strike_watch != nullptr) strike_watch->steps.push_back(world.step());
  };
  return [defect = found->make(), strike](Runtime& runtime, EventSink& events, const auto& main) {
    const std::unique_ptr<defects::RuntimeInterceptor> interceptor =
        defect({runtime, events, strike});
    main(*interceptor, *interceptor);
  };
}

}  // namespace lowtide::scenarios
