// What a Kafka consumer beneath Beam's own KafkaIO is told: where to start, what has arrived, and
// when to look again. It also tells the settling rule how far each read has come.
#pragma once

#include "lowtide/beam/model/stage_bundle.h"
#include "lowtide/sim/services/kafka.h"

namespace lowtide::beam::java {

struct Partition {
  std::string topic{};
  std::int64_t number = -1;  ///< -1 stands for all.
};

struct OffsetQuery {
  enum class Kind : std::uint8_t { kLatest, kEnd, kCommitted, kForTime };
  Kind kind{};
  std::string group{};
  Micros time_us = 0;
};

struct Fetch {
  Partition partition{};
  std::int64_t offset = 0;
  std::size_t most = 0;
  bool all_committed = false;  ///< Whether its bundle has read nothing so far.
  bool draining = false;
};

struct Fetched {
  struct Record {
    const services::Message* message = nullptr;
    Micros read_at_us = 0;  ///< Its processing time.
  };
  std::vector<Record> records{};
  bool caught_up = false;
  bool ended = false;      ///< By a pill or a drain.
  bool exhausted = false;  ///< Nothing more will come, as far as is known.
  Micros delay_us = 0;     ///< Until it is worth looking again, once it has caught up.
};

/// A `label` is that of a read. It is empty for a consumer that the user's own code has made.
class KafkaConsumers {
 public:
  struct Read {
    std::string place{};  ///< "file:line: ", for errors.
    bool endless = false;
  };

  explicit KafkaConsumers(services::Services& services) : services_(services) {}

  /// Before its job starts. Without partitions, it finds them as it runs. Throws InputError.
  void add_read(const std::string& label, Read read, const std::vector<Partition>& partitions);
  std::set<std::string> topics() const;
  /// Throws InputError if a read asks for a topic that nothing fills.
  std::int64_t partitions(const std::string& label, const std::string& topic);
  /// -1 if the group has committed none.
  std::int64_t offset(const std::string& label, const Partition& partition,
                      const OffsetQuery& query);
  Fetched fetch(const std::string& label, const Fetch& asked);

 private:
  struct Reading {
    Read read{};
    Micros began_us = 0;
  };

  services::Kafka& kafka() { return services_.get<services::Kafka>(); }
  services::Reading* progress_of(const std::string& label, const Partition& partition);
  /// How often it may poll, and how often it needs to while nothing comes.
  std::pair<Micros, Micros> periods_us(const std::string& topic);

  services::Services& services_;
  std::map<std::string, Reading> reads_;
};

}  // namespace lowtide::beam::java
