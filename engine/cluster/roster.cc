#include "lowtide/engine/cluster/roster.h"

#include <utility>

namespace lowtide::cluster {

Roster::Roster(const Job& job, Runtime& runtime)
    : runtime_(runtime),
      links_(job.options().all_workers()),
      silence_us_(job.options().silence_us) {}

void Roster::assume_life(NodeId worker, Life life) {
  link(worker).life = std::max(link(worker).life, life);
}

bool Roster::take_change() { return std::exchange(changed_, false); }

void Roster::schedule(NodeId worker) {
  if (!std::exchange(link(worker).scheduled, true)) scheduled_.push_back(worker);
}

bool Roster::hear(NodeId worker, const Report& report, Epoch coordinator, Micros now_us) {
  Link& from = link(worker);
  if (report.life < from.life) return false;
  schedule(worker);
  if (report.life > from.life || from.silent) changed_ = true;
  if (report.life > from.life) from.acked = 0;
  from.life = report.life;
  from.silent = false;
  from.prompted_us = now_us;
  if (report.coordinator != coordinator || report.sequence <= from.acked) return false;

  from.acked = report.sequence;
  from.seen = std::max(from.seen, report.seen_version);
  const auto seen = [&from](const auto& mention) { return mention.second <= from.seen; };
  from.mentions.erase(std::remove_if(from.mentions.begin(), from.mentions.end(), seen),
                      from.mentions.end());
  if (!from.owes_reply()) from.resend.stop();

  // A worker that keeps saying the same, as in a long sleep, is asked ever more rarely.
  const bool has_news = !report.shards.empty();
  from.probe_gap_us = has_news ? silence_us_ : std::min(2 * from.probe_gap_us, kDay);
  const bool probed = from.probe_gap_us != 0 && (has_news || from.probe_gap_us < kHour);
  from.probe_us = probed ? after(now_us, from.probe_gap_us) : kForever;
  check_us_ = std::min(check_us_, from.probe_us);
  return true;
}

void Roster::mention(NodeId worker, StageId stage) {
  link(worker).mentions[stage] = link(worker).version + 1;
}

void Roster::prompt(NodeId worker, Micros now_us) {
  Link& to = link(worker);
  if (!to.owes_reply()) {
    to.prompted_us = now_us;
    to.resend.start(now_us);
    check_us_ = std::min(check_us_, to.resend.due_us());
  }
  to.must_see = to.version + 1;
  schedule(worker);
}

void Roster::prompt_all(Micros now_us) {
  for (NodeId worker = 1; worker <= links_.size(); ++worker) prompt(worker, now_us);
}

bool Roster::caught_up() const {
  return std::ranges::none_of(links_, [](const Link& each) { return each.owes_reply(); });
}

void Roster::check(Micros now_us, const std::function<bool(NodeId)>& is_busy) {
  if (now_us < check_us_) return;
  check_us_ = kForever;
  bool any_fell_silent = false;
  for (NodeId worker = 1; worker <= links_.size(); ++worker) {
    Link& each = link(worker);
    if (each.probe_us <= now_us) {
      each.probe_us = kForever;
      if (is_busy(worker)) prompt(worker, now_us);
    }
    if (each.resend.due_us() <= now_us) {
      each.resend.repeat(now_us);
      schedule(worker);
      if (!each.silent && now_us - each.prompted_us >= silence_us_) {
        each.silent = any_fell_silent = true;
      }
    }
    check_us_ = std::min({check_us_, each.probe_us, each.resend.due_us()});
  }
  if (!any_fell_silent) return;
  changed_ = true;
  // A bundle that outlasts the limit would otherwise be taken from one worker after another.
  silence_us_ = std::min(2 * silence_us_, kDay);
}

void Roster::flush(const Update& common, const Watermarks& watermarks) {
  for (const NodeId worker : scheduled_) {
    Link& to = link(worker);
    to.scheduled = false;
    Update update = common;
    update.version = ++to.version;
    update.acked_life = to.life;
    update.acked_sequence = to.acked;
    update.wants_reply = to.owes_reply();
    update.watermarks.reserve(to.mentions.size());
    for (const auto& [stage, version] : to.mentions) {
      update.watermarks.push_back(watermarks.of(stage));
    }
    runtime_.send(worker, packet(std::move(update)));
  }
  scheduled_.clear();
}

}  // namespace lowtide::cluster
