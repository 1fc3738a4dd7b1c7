// window: a windowing strategy, trigger and all.
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

const std::vector<std::string_view>& trigger_names() {
  static const std::vector<std::string_view> names = {
      "default",         "always",      "never",
      "after-watermark", "after-count", "after-processing-time",
      "repeatedly",      "after-any",   "after-all",
      "after-each",      "or-finally"};
  return names;
}

Trigger blank_trigger(std::size_t index) {
  Trigger trigger{.kind = static_cast<Trigger::Kind>(index)};
  const Trigger never{.kind = Trigger::Kind::kNever};
  if (trigger.kind == Trigger::Kind::kRepeatedly) trigger.children = {never};
  if (trigger.kind == Trigger::Kind::kAfterWatermark || trigger.kind == Trigger::Kind::kOrFinally) {
    trigger.children = {never, never};
  }
  return trigger;
}

yaml::Form<Trigger> trigger_form();

void describe_trigger(yaml::Fields& fields, Trigger& trigger) {
  using enum Trigger::Kind;
  fields.tag("kind", trigger_names().at(static_cast<std::size_t>(trigger.kind)));
  if (trigger.kind == kAfterWatermark) {
    fields.optional("early", trigger.children.at(0), trigger_form());
    fields.optional("late", trigger.children.at(1), trigger_form());
  } else if (trigger.kind == kAfterCount) {
    fields.required("count", trigger.count, yaml::integer(1));
  } else if (trigger.kind == kAfterProcessingTime) {
    fields.optional("delay", trigger.delay_ms, yaml::duration_ms());
    fields.optional("align-period", trigger.align_period_ms, yaml::duration_ms());
    fields.optional("align-offset", trigger.align_offset_ms, yaml::signed_duration_ms());
  } else if (trigger.kind == kRepeatedly || trigger.kind == kOrFinally) {
    fields.required("of", trigger.children.at(0), trigger_form());
    if (trigger.kind == kOrFinally)
      fields.required("until", trigger.children.at(1), trigger_form());
  } else if (trigger.kind == kAfterAny || trigger.kind == kAfterAll || trigger.kind == kAfterEach) {
    fields.required("of", trigger.children, yaml::list_of(trigger_form()));
    fields.check(!trigger.children.empty(), "'of' needs at least one trigger");
  }
}

yaml::Form<Trigger> trigger_form() {
  const auto index_of = [](const Trigger& trigger) {
    return static_cast<std::size_t>(trigger.kind);
  };
  yaml::Form<Trigger> form = yaml::or_just(
      "kind", yaml::word_schema(trigger_names()),
      yaml::one_kind_of<Trigger>({trigger_names(), blank_trigger, index_of, describe_trigger}));
  form.schema = yaml::defined("trigger", form.schema);
  return form;
}

void describe_window(yaml::Fields& fields, kind::Window& window) {
  using enum kind::Window::Type;
  // More would let one record fill the memory.
  constexpr Millis kMostOverlap = 10000;
  fields.optional("type", window.type,
                  yaml::one_of<kind::Window::Type>({"global", "fixed", "sliding", "sessions"}));
  const bool sized = window.type == kFixed || window.type == kSliding;
  const yaml::Form<Millis> span = yaml::duration_ms();
  fields.only_if(sized, "size", window.size_ms, span, "fixed or sliding windows");
  fields.only_if(window.type == kSliding, "period", window.period_ms, span, "sliding windows");
  fields.only_if(sized, "offset", window.offset_ms, yaml::signed_duration_ms(),
                 "fixed or sliding windows");
  fields.only_if(window.type == kSessions, "gap", window.gap_ms, span, "sessions");
  fields.check(!sized || window.size_ms > 0, "these windows need a 'size' above 0");
  fields.check(window.type != kSliding || window.period_ms > 0,
               "sliding windows need a 'period' above 0");
  fields.check(window.type != kSessions || window.gap_ms > 0, "sessions need a 'gap' above 0");
  fields.check(window.period_ms == 0 || window.size_ms / window.period_ms <= kMostOverlap,
               "a record would be in more than the limit of 10000 windows");

  fields.optional("trigger", window.trigger, trigger_form());
  fields.optional("accumulation", window.accumulation,
                  yaml::one_of<Accumulation>({"discarding", "accumulating"}));
  fields.optional("lateness", window.lateness_ms, span);
  fields.optional("output-time", window.output_time,
                  yaml::one_of<OutputTime>({"end-of-window", "earliest", "latest"}));
}

WindowFnPtr window_fn_of(const kind::Window& window) {
  using enum kind::Window::Type;
  if (window.type == kFixed) return fixed_windows(window.size_ms, window.offset_ms);
  if (window.type == kSliding) {
    return sliding_windows(window.size_ms, window.period_ms, window.offset_ms);
  }
  return window.type == kSessions ? session_windows(window.gap_ms) : global_windows();
}

Stream attach_window(const kind::Window& window, const Site& site) {
  return site.input.window(site.name, {.windows = window_fn_of(window),
                                       .trigger = window.trigger,
                                       .accumulation = window.accumulation,
                                       .allowed_lateness_ms = window.lateness_ms,
                                       .output_time = window.output_time});
}

}  // namespace

KindEntry window_entry() { return kind_entry({.name = "window"}, attach_window, describe_window); }

}  // namespace lowtide::scenarios
