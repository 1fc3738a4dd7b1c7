// What a coordinator leaves in storage for its successor.
#pragma once

#include "lowtide/engine/cluster/protocol.h"
#include "lowtide/engine/cluster/store.h"

namespace lowtide::cluster {

struct JobStatus {
  Epoch coordinator = 0;  ///< 0 until the job has begun.
  JobState state = JobState::kRunning;
  Micros script_clock_us = 0;
  event::JobChanged ending{};  ///< Where the job is going, once it is stopping.
};

struct JobRecord {
  Blob head;
  JobStatus status;
  Assignment assignment;
  std::vector<StageWatermarks> watermarks;
};

JobRecord read_job_record(Node node);
JobRecord decode_job_record(const std::vector<Row>& rows);

void save(Journal& journal, const JobStatus& status);
void save(Journal& journal, const Assignment& assignment);
void save(Journal& journal, const StageWatermarks& watermarks);

}  // namespace lowtide::cluster
