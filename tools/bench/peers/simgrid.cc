// The simulator workloads on SimGrid's S4U interface. Usage: simgrid ring|sleep|world COUNT
#include <simgrid/s4u.hpp>
#include <string>

namespace s4u = simgrid::s4u;

namespace {

constexpr int kRingNodes = 8;
constexpr int kTasks = 100;

void ring(const std::vector<s4u::Host*>& hosts, long hops) {
  for (int node = 0; node < kRingNodes; ++node) {
    s4u::Actor::create("node", hosts[node], [=] {
      static int token = 0;
      s4u::Mailbox* mine = s4u::Mailbox::by_name(std::to_string(node));
      s4u::Mailbox* next = s4u::Mailbox::by_name(std::to_string((node + 1) % kRingNodes));
      for (long lap = 0; lap < hops / kRingNodes; ++lap) {
        if (node == 0) next->put(&token, 1);
        mine->get<int>();
        if (node != 0) next->put(&token, 1);
      }
    });
  }
}

void sleepers(s4u::Host* host, long sleeps_each) {
  for (int task = 0; task < kTasks; ++task) {
    s4u::Actor::create("task", host, [=] {
      for (long i = 0; i < sleeps_each; ++i) s4u::this_actor::sleep_for((task + 1) * 1e-3);
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  s4u::Engine engine(&argc, argv);
  const std::string work = argv[1];
  const long count = std::stol(argv[2]);

  s4u::NetZone* zone = s4u::create_star_zone("zone");
  std::vector<s4u::Host*> hosts;
  for (int node = 0; node < kRingNodes; ++node) {
    s4u::Host* host = zone->create_host(std::to_string(node), 1e9)->seal();
    const s4u::Link* link = zone->create_link(std::to_string(node), 1e9)->seal();
    zone->add_route(host->get_netpoint(), nullptr, nullptr, nullptr, {s4u::LinkInRoute(link)},
                    true);
    hosts.push_back(host);
  }
  zone->seal();

  if (work == "ring") ring(hosts, count);
  if (work == "sleep") sleepers(hosts[0], count / kTasks);
  if (work == "world") {
    // A process has one engine, so only the tasks start and stop. That favours SimGrid.
    s4u::Actor::create("worlds", hosts[0], [&] {
      for (long world = 0; world < count; ++world) {
        for (int task = 0; task < kTasks; ++task) {
          s4u::Actor::create("task", hosts[0], [] { s4u::this_actor::yield(); });
        }
        s4u::this_actor::sleep_for(1);
      }
    });
  }
  engine.run();
}
