#include "lowtide/engine/cluster/job_record.h"

namespace lowtide::cluster {
namespace {

// The first byte of a key in the job's table.
constexpr char kStatusRow = 's';
constexpr char kAssignmentRow = 'a';
constexpr char kWatermarksRow = 'w';

}  // namespace

JobRecord read_job_record(Node node) { return decode_job_record(scan_table(node, kJobTable)); }

JobRecord decode_job_record(const std::vector<Row>& rows) {
  JobRecord record;
  for (const Row& row : rows) {
    Decoder in(*row.value);
    if (row.key[0] == kStatusRow) {
      record.status = {
          in.number32(),
          static_cast<JobState>(in.number()),
          in.integer(),
          {static_cast<JobState>(in.number()), std::string(in.bytes()), std::string(in.bytes())}};
    } else if (row.key[0] == kAssignmentRow) {
      record.assignment.owners.resize(in.number());
      for (Owner& owner : record.assignment.owners) {
        owner = {in.number32(), in.number32(), in.number32()};
      }
      while (!in.done()) record.assignment.salts.push_back(in.number32());
    } else if (row.key[0] == kWatermarksRow) {
      record.watermarks.push_back({in.number32(), in.integer(), in.integer()});
    } else {
      record.head = row.value;
    }
  }
  return record;
}

void save(Journal& journal, const JobStatus& status) {
  Bytes value;
  Encoder out(value);
  out.number(status.coordinator).number(static_cast<std::uint64_t>(status.state));
  out.integer(status.script_clock_us).number(static_cast<std::uint64_t>(status.ending.state));
  out.bytes(status.ending.transform).bytes(status.ending.message);
  journal.put({kStatusRow}, make_blob(std::move(value)));
}

void save(Journal& journal, const Assignment& assignment) {
  Bytes value;
  Encoder out(value);
  out.number(assignment.owners.size());
  for (const Owner& owner : assignment.owners) {
    out.number(owner.worker).number(owner.life).number(owner.epoch);
  }
  for (const std::uint32_t salt : assignment.salts) out.number(salt);
  journal.put({kAssignmentRow}, make_blob(std::move(value)));
}

void save(Journal& journal, const StageWatermarks& watermarks) {
  Bytes key{kWatermarksRow};
  Encoder(key).number(watermarks.stage);
  Bytes value;
  Encoder(value).numbers(watermarks.stage, watermarks.input, watermarks.output);
  journal.put(std::move(key), make_blob(std::move(value)));
}

}  // namespace lowtide::cluster
