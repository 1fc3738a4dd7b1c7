#include "lowtide/scenarios/format/wiring.h"

#include <fmt/format.h>

#include <set>

#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios::yaml {
namespace {

using Positions = std::map<std::string, std::size_t>;

Positions positions_in(const std::vector<Transform>& pipeline) {
  Positions positions;
  for (const Transform& transform : pipeline) {
    if (transform.name.empty() || transform.name.find('.') != std::string::npos) {
      throw Mistake{transform.line,
                    "the name " + in_quotes(transform.name) + " is empty, or has a '.'"};
    }
    const auto [first, fresh] = positions.emplace(transform.name, positions.size());
    if (!fresh) {
      throw Mistake{transform.line,
                    fmt::format("the name {} is already used on line {}", in_quotes(transform.name),
                                pipeline[first->second].line)};
    }
  }
  // "Name/part" is how the stages within a transform are labelled.
  for (const auto& [name, position] : positions) {
    const auto inner = positions.lower_bound(name + "/");
    if (inner == positions.end() || !inner->first.starts_with(name + "/")) continue;
    throw Mistake{pipeline[inner->second].line,
                  fmt::format("the name {} would read as a part of {}, on line {}",
                              in_quotes(inner->first), in_quotes(name), pipeline[position].line)};
  }
  return positions;
}

std::vector<Port*> ports_of(Transform& transform) {
  std::vector<Port*> ports;
  for (Port& port : transform.inputs) ports.push_back(&port);
  if (transform.side) ports.push_back(&*transform.side);
  return ports;
}

void resolve(Port& port, const std::vector<Transform>& pipeline, const Positions& positions) {
  const std::size_t dot = port.transform.find('.');
  const std::string name = port.transform.substr(0, dot);
  const auto found = positions.find(name);
  const Kind& kind = found != positions.end() ? pipeline[found->second].kind
                                              : transform_named(pipeline, name, port.line).kind;
  if (std::holds_alternative<kind::Sink>(kind)) {
    throw Mistake{port.line, in_quotes(name) + " is a sink and has no output; name another input"};
  }
  if (dot != std::string::npos) {
    const std::string output = canonical(port.transform.substr(dot + 1));
    const std::string_view second = entry_of(kind).second_output;
    if (second.empty() || output != second) {
      throw Mistake{port.line, in_quotes(name) + " has no output " + in_quotes(output) +
                                   (second.empty() ? "" : suggestion(output, {second}))};
    }
    port.output = 1;
  }
  port.transform = name;
}

/// Each transform that could not be placed reads from another such, so following them must loop.
[[noreturn]] void refuse_cycle(std::vector<Transform>& pipeline, const Positions& positions,
                               const std::vector<std::size_t>& awaited) {
  auto at = static_cast<std::size_t>(
      std::ranges::find_if(awaited, [](std::size_t count) { return count > 0; }) - awaited.begin());
  std::vector<std::size_t> path;
  while (std::ranges::find(path, at) == path.end()) {
    path.push_back(at);
    for (const Port* port : ports_of(pipeline[at])) {
      if (awaited[positions.at(port->transform)] > 0) at = positions.at(port->transform);
    }
  }
  std::string cycle;
  for (auto step = std::ranges::find(path, at); step != path.end(); ++step) {
    cycle += in_quotes(pipeline[*step].name) + " reads ";
  }
  throw Mistake{pipeline[at].line,
                "the pipeline has a cycle: " + cycle + in_quotes(pipeline[at].name)};
}

/// Keeps the written order wherever it can.
void sort_by_inputs(std::vector<Transform>& pipeline, const Positions& positions) {
  std::vector<std::size_t> awaited(pipeline.size());
  std::vector<std::vector<std::size_t>> readers(pipeline.size());
  std::set<std::size_t> ready;
  for (std::size_t at = 0; at < pipeline.size(); ++at) {
    for (const Port* port : ports_of(pipeline[at])) {
      readers[positions.at(port->transform)].push_back(at);
      ++awaited[at];
    }
    if (awaited[at] == 0) ready.insert(at);
  }
  std::vector<Transform> sorted;
  while (!ready.empty()) {
    const std::size_t at = ready.extract(ready.begin()).value();
    sorted.push_back(std::move(pipeline[at]));
    for (const std::size_t reader : readers[at]) {
      if (--awaited[reader] == 0) ready.insert(reader);
    }
  }
  if (sorted.size() < pipeline.size()) refuse_cycle(pipeline, positions, awaited);
  pipeline = std::move(sorted);
}

void check_windows(const std::vector<Transform>& pipeline) {
  using Type = kind::Window::Type;
  std::map<std::string, Type> types;
  for (const Transform& transform : pipeline) {
    const auto require = [&transform](bool holds, const char* cause) {
      if (!holds) throw Mistake{transform.line, in_quotes(transform.name) + cause};
    };
    if (const auto* window = std::get_if<kind::Window>(&transform.kind)) {
      types[transform.name] = window->type;
      continue;
    }
    const Type type =
        transform.inputs.empty() ? Type::kGlobal : types[transform.inputs[0].transform];
    types[transform.name] = type;
    for (const Port& port : transform.inputs) {
      require(types[port.transform] == type, " has inputs in different types of window");
    }
    require(type != Type::kSessions || !entry_of(transform.kind).stateful,
            " keeps state, which it cannot do in session windows");
    if (!transform.side) continue;
    const Type side = types[transform.side->transform];
    require(side != Type::kSessions, " cannot have a side input in session windows");
    require(side == Type::kGlobal || type != Type::kGlobal,
            " is in the global window, so its side input must be too");
  }
}

}  // namespace

void connect(std::vector<Transform>& pipeline) {
  const Positions positions = positions_in(pipeline);
  const Transform* above = nullptr;
  for (Transform& transform : pipeline) {
    if (transform.inputs.empty() && !entry_of(transform.kind).source) {
      if (above == nullptr) {
        throw Mistake{transform.line,
                      in_quotes(transform.name) + " needs an input: it is no source"};
      }
      transform.inputs.push_back({above->name, 0, transform.line});
    }
    for (Port* port : ports_of(transform)) resolve(*port, pipeline, positions);
    above = &transform;
  }
  sort_by_inputs(pipeline, positions);
  check_windows(pipeline);
}

void disconnect(std::vector<Transform>& pipeline) {
  const Transform* above = nullptr;
  for (Transform& transform : pipeline) {
    for (Port* port : ports_of(transform)) {
      if (port->output == 0) continue;
      const Kind& kind = transform_named(pipeline, port->transform, 0).kind;
      port->transform += "." + std::string(entry_of(kind).second_output);
    }
    if (above != nullptr && transform.inputs.size() == 1 &&
        transform.inputs.front().transform == above->name) {
      transform.inputs.clear();
    }
    above = &transform;
  }
}

const Transform& transform_named(const std::vector<Transform>& pipeline, const std::string& name,
                                 int line) {
  const auto found = std::ranges::find(pipeline, name, &Transform::name);
  if (found != pipeline.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(pipeline.size());
  for (const Transform& transform : pipeline) names.emplace_back(transform.name);
  throw Mistake{line, "there is no transform named " + in_quotes(name) + suggestion(name, names)};
}

}  // namespace lowtide::scenarios::yaml
