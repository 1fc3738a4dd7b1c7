// growing-file: the lines of a file that is written as its script says, or of a real one.
#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/sources/script_clock.h"
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

void describe_file_change(yaml::Fields& fields, kind::GrowingFile::Change& change) {
  fields.optional("wait", change.wait_us, yaml::duration_us());
  fields.optional("rotate", change.rotate, yaml::flag());
  fields.optional("truncate", change.truncate, yaml::flag());
  fields.optional("append", change.append, yaml::text());
  fields.optional("read-only", change.read_only, yaml::flag());
}

void describe_growing_file(yaml::Fields& fields, kind::GrowingFile& file) {
  using Change = kind::GrowingFile::Change;
  fields.optional("script", file.script, yaml::list_of(yaml::object<Change>(describe_file_change)));
  fields.optional("path", file.path, yaml::path());
  fields.optional("poll", file.options.poll_us, yaml::duration_us());
  fields.optional("step", file.options.step_ms, yaml::duration_ms());
  fields.optional("arrival-time", file.options.arrival_time, yaml::flag());
  fields.check(!file.script.empty() || fields.has("path"),
               "give a 'script', or a 'path' for a real run");
  fields.check(file.options.poll_us > 0, "'poll' must be longer than 0s");
  fields.check(!file.options.arrival_time || !fields.has("step"),
               "give either 'step' or 'arrival-time'");
  const auto end = std::ranges::find(file.script, true, &Change::read_only);
  fields.check(file.script.end() - end <= 1, "the script goes on after the file is read-only");
}

std::shared_ptr<const FileHistory> history_of(const kind::GrowingFile& file) {
  auto history = std::make_shared<FileHistory>();
  FileId id = 1;
  history->succeed(0, kNoFile, id);
  Micros at_us = 0;
  for (const kind::GrowingFile::Change& change : file.script) {
    at_us = after(at_us, change.wait_us);
    if (change.rotate) {
      history->succeed(at_us, id, id + 1);
      ++id;
    }
    if (change.truncate) history->truncate(at_us, id);
    history->append(at_us, id, change.append);
    if (change.read_only) history->make_read_only(at_us, id);
  }
  return history;
}

ProcessorFactory scripted_file(const kind::GrowingFile& file, const std::string& name) {
  if (file.script.empty()) {
    throw InputError("'" + name +
                     "' has no 'script' to simulate; to read its 'path', use lowtide run --real");
  }
  return with_script_clock([&](const SourceClock& clock) {
    return growing_file([io = simulated_file(history_of(file), clock)](NodeId) { return io; },
                        file.options);
  });
}

Stream attach_growing_file(const kind::GrowingFile& file, const Site& site) {
  return site.input.then(
      {.info = {.label = site.name, .kind = StageKind::kSplittable, .bounded = false},
       .make_processor =
           file.open ? growing_file(file.open, file.options) : scripted_file(file, site.name)});
}

}  // namespace

KindEntry growing_file_entry() {
  return kind_entry({.name = "growing-file", .source = true}, attach_growing_file,
                    describe_growing_file);
}

}  // namespace lowtide::scenarios
