#include "lowtide/beam/java/native/network_watch.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <array>
#include <fstream>
#include <regex>
#include <sstream>
#include <utility>

namespace lowtide::beam::java {
namespace {

constexpr std::size_t kMostHosts = 5;

/// As the guard writes it. Empty if the text is no address.
std::string address_of(const std::string& text) {
  for (const int family : {AF_INET, AF_INET6}) {
    in6_addr address{};
    std::array<char, INET6_ADDRSTRLEN> written{};
    if (inet_pton(family, text.c_str(), &address) != 1) continue;
    return inet_ntop(family, &address, written.data(), written.size());
  }
  return "";
}

std::string host_of(std::string endpoint) {
  static const std::regex form(R"(\s*(?:[\w+.-]+://+)?(?:[^@/]*@)?(?:\[(.*?)\]|([^:/?\s]*)).*)");
  if (std::smatch parts; address_of(endpoint).empty() && std::regex_match(endpoint, parts, form)) {
    endpoint = parts.str(1) + parts.str(2);
  }
  if (std::string address = address_of(endpoint); !address.empty()) return address;
  for (char& c : endpoint) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (endpoint.ends_with('.')) endpoint.pop_back();
  return endpoint;
}

/// What the resolver may append to a name.
std::vector<std::string> search_suffixes() {
  std::vector<std::string> suffixes = {""};
  std::ifstream file("/etc/resolv.conf");
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string word;
    if (!(words >> word) || (word != "search" && word != "domain")) continue;
    while (words >> word) suffixes.push_back("." + host_of(word));
  }
  return suffixes;
}

NetworkGuard::Allowed allowed_by(const replay::Input& input) {
  NetworkGuard::Allowed allowed;
  for (const std::string& host : allowed_hosts_of(input)) {
    if (!address_of(host).empty()) {
      allowed.addresses.insert(host);
      continue;
    }
    allowed.names.push_back(host);
    for (const std::string& suffix : search_suffixes()) allowed.queries.insert(host + suffix);
  }
  return allowed;
}

std::string describe(const NetworkGuard::Refusal& refusal) {
  const bool is_ipv6 = refusal.host.find(':') != std::string::npos;
  std::string target = refusal.host.empty() ? "a name server" : refusal.host;
  if (refusal.port != 0) {
    target = fmt::format("{}:{}", is_ipv6 ? "[" + target + "]" : target, refusal.port);
  }
  return fmt::format("{} (from the process or thread '{}')", target, refusal.program);
}

}  // namespace

std::vector<std::string> allowed_hosts_of(const replay::Input& input) {
  std::vector<std::string> hosts;
  std::ranges::transform(input.allowed_hosts, std::back_inserter(hosts), host_of);
  return hosts;
}

NetworkWatch::NetworkWatch(const replay::Input& input) : offline_(input.offline) {
  if (!offline_) return;
  if (input.allowed_hosts.empty()) {
    // A proxy on loopback would lead out.
    for (const char* name : {"http_proxy", "https_proxy", "all_proxy", "grpc_proxy", "HTTP_PROXY",
                             "HTTPS_PROXY", "ALL_PROXY", "GRPC_PROXY"}) {
      unsetenv(name);
    }
  }
  try {
    guard_.emplace(allowed_by(input), [] {});
  } catch (const std::system_error& error) {
    obstacle_ = error.what();
  }
}

void NetworkWatch::add(const replay::Blame& where, const std::string& host,
                       const std::string& target) {
  auto& targets = attempts_.try_emplace(where.transform, Attempts{where}).first->second.targets;
  // A connection says more than the lookup before it.
  if (targets.size() < kMostHosts || targets.contains(host)) {
    targets[host] = std::max(targets[host], target);
  }
}

void NetworkWatch::hear_filter(const std::function<std::string()>& transform) {
  if (!guard_) return;
  for (const NetworkGuard::Refusal& refusal : guard_->take_refusals()) {
    add({.transform = transform()}, refusal.host, describe(refusal));
  }
}

void NetworkWatch::report(scenarios::Simulation& simulation) {
  for (auto& [transform, attempts] : std::exchange(attempts_, {})) {
    std::string targets;
    std::string flags;
    for (const auto& [host, target] : attempts.targets) {
      targets += (targets.empty() ? "" : ", ") + target;
      flags += fmt::format("--allow-host {} ", host.empty() ? "HOST" : host);
    }
    replay::Blame& warning = attempts.where;
    warning.cause = offline_ ? "network-refused" : "network-used";
    warning.detail =
        offline_
            ? fmt::format("it tried to reach {}, and --offline refused. {}lets it", targets, flags)
            : "it used the real network, to reach " + targets;
    simulation.warnings().warn(std::move(warning));
  }
  if (obstacle_.empty()) return;
  simulation.note(
      fmt::format("--offline held only Java's own connections and lookups, and not native code or "
                  "subprocesses: this system allows no filter ({})",
                  obstacle_));
}

}  // namespace lowtide::beam::java
