// A source, a fault and a checker of one's own. A meter's readings are fetched page by page from a
// service that now and then gives a page twice. The careless reader takes it for the next.
#pragma once

#include <set>

#include "lowtide/scenarios/builder/pipeline.h"
#include "lowtide/scenarios/driver/simulation.h"

namespace meter {

using lowtide::scenarios::Simulation;

inline constexpr std::int64_t kPages = 200;

/// Asked for a page, it answers with the number of the one that it gives.
using Service = std::function<std::int64_t(std::int64_t page)>;

class Reader final : public lowtide::Splittable {
 public:
  Reader(Service service, bool careful) : service_(std::move(service)), careful_(careful) {}

  std::vector<lowtide::Restriction> restrictions(const lowtide::Record& /*impulse*/,
                                                 lowtide::Bundle& /*bundle*/) override {
    return {{.to = kPages}};
  }

  lowtide::Continuation read(lowtide::Tracker& tracker) override {
    for (std::int64_t page = tracker.rest().from; tracker.claim(page); ++page) {
      std::int64_t given = service_(page);
      while (careful_ && given != page) given = service_(page);
      tracker.emit({"meter", std::to_string(given)});
    }
    return lowtide::Continuation::stop();
  }

 private:
  Service service_;
  bool careful_;
};

/// The simulator decides when the fault strikes, so that it is recorded, replayed and shrunk.
inline Service stale_now_and_then(lowtide::sim::World& world) {
  return [&world, kind = world.add_fault_kind({"stale-page"})](std::int64_t page) {
    return page > 0 && world.strikes(kind, /*entity=*/0) ? page - 1 : page;
  };
}

inline lowtide::scenarios::Checker each_page_once() {
  return [seen = std::set<std::string>()](
             const lowtide::replay::Stamp& /*now*/,
             const lowtide::Event& event) mutable -> std::optional<lowtide::replay::Blame> {
    const auto* published = std::get_if<lowtide::event::Published>(&event);
    if (published == nullptr || seen.insert(published->record.value).second) return std::nullopt;
    return lowtide::replay::Blame{"Pages", "page-twice", "page " + published->record.value};
  };
}

inline void read_pages(Simulation& simulation, bool careful) {
  const Service service = stale_now_and_then(simulation.world());
  const auto make_reader = [service, careful] {
    return std::make_unique<Reader>(service, careful);
  };
  lowtide::scenarios::Pipeline pipeline;
  pipeline.source("Pages", make_reader, /*bounded=*/true).sink("Out");
  simulation.add_checker(each_page_once());
  simulation.start(pipeline.build(), {.workers = 2});
  simulation.run();
}

inline void read_carelessly(Simulation& simulation) { read_pages(simulation, false); }
inline void read_carefully(Simulation& simulation) { read_pages(simulation, true); }

}  // namespace meter
