// The job's own state holds the offsets, so the client joins no group and commits nothing.
//
// librdkafka hands over neither transaction markers nor aborted records. Its end-of-partition event
// bears the offset that it has reached, and that is how the reader learns of a gap at the end.
#include "lowtide/engine/real/kafka_log.h"

#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <chrono>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/sources/text_file.h"

namespace lowtide::real {
namespace {

constexpr std::chrono::seconds kConnectPatience{10};
constexpr int kRequestTimeoutMs = 1000;
constexpr std::size_t kMostFetchedRecords = 2000;
constexpr std::size_t kMostFetchedBytes = std::size_t{1} << 20U;

template <auto Destroy>
struct Destroyer {
  template <class T>
  void operator()(T* object) const {
    Destroy(object);
  }
};
template <class T, auto Destroy>
using Owned = std::unique_ptr<T, Destroyer<Destroy>>;

// No message repeats what the file holds, since any of it may be a secret.
void apply_properties(rd_kafka_conf_t* conf, const std::string& path) {
  const Bytes text = read_file(path);
  std::istringstream lines(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line = boost::algorithm::trim_copy(line);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("{}:{}: expected name=value", path, number));
    const auto result =
        rd_kafka_conf_set(conf, boost::algorithm::trim_copy(line.substr(0, equals)).c_str(),
                          boost::algorithm::trim_copy(line.substr(equals + 1)).c_str(), nullptr, 0);
    if (result == RD_KAFKA_CONF_OK) continue;
    throw InputError(fmt::format(
        "{}:{}: librdkafka {}", path, number,
        result == RD_KAFKA_CONF_UNKNOWN ? "has no such property" : "refuses this value"));
  }
}

/// One connection to the cluster, for one topic.
class KafkaClient {
 public:
  explicit KafkaClient(const KafkaAddress& address) {
    Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
    const auto set = [&](const char* name, const char* value) {
      rd_kafka_conf_set(conf.get(), name, value, nullptr, 0);
    };
    set("log_level", "0");
    set("reconnect.backoff.max.ms", "1000");
    set("fetch.wait.max.ms", "100");
    if (!address.properties_path.empty()) apply_properties(conf.get(), address.properties_path);
    set("bootstrap.servers", address.brokers.c_str());
    set("isolation.level", "read_committed");
    set("enable.partition.eof", "true");
    set("enable.auto.commit", "false");
    set("enable.auto.offset.store", "false");
    set("auto.offset.reset", "error");
    set("allow.auto.create.topics", "false");
    rd_kafka_conf_set_opaque(conf.get(), this);
    rd_kafka_conf_set_error_cb(conf.get(), &KafkaClient::on_error);

    std::array<char, 512> error{};
    handle_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, conf.get(), error.data(), error.size()));
    if (!handle_) throw InputError(fmt::format("cannot make a Kafka client: {}", error.data()));
    std::ignore = conf.release();
    topic_.reset(rd_kafka_topic_new(handle_.get(), address.topic.c_str(), nullptr));
    if (!topic_) throw InputError(fmt::format("'{}' cannot be a Kafka topic", address.topic));
  }

  rd_kafka_topic_t* topic() const { return topic_.get(); }
  const std::string& trouble() const { return trouble_; }

  /// Whether a connection has failed since the last call.
  bool poll_for_trouble() {
    rd_kafka_poll(handle_.get(), 0);
    return std::exchange(troubled_, false);
  }

  std::optional<std::int64_t> count_partitions() {
    const rd_kafka_metadata_t* answer = nullptr;
    const auto error = rd_kafka_metadata(handle_.get(), 0, topic(), &answer, kRequestTimeoutMs);
    poll_for_trouble();
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      if (trouble_.empty()) trouble_ = rd_kafka_err2str(error);
      return {};
    }
    const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
    if (metadata->topic_cnt != 1) return {};
    if (metadata->topics->err == RD_KAFKA_RESP_ERR_NO_ERROR) return metadata->topics->partition_cnt;
    trouble_ = rd_kafka_err2str(metadata->topics->err);
    return {};
  }

 private:
  static void on_error(rd_kafka_t* /*handle*/, int error, const char* reason, void* opaque) {
    auto& client = *static_cast<KafkaClient*>(opaque);
    client.troubled_ = true;
    if (error != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) client.trouble_ = reason;
  }

  std::string trouble_;
  bool troubled_ = false;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
  Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> topic_;
};

class KafkaLog final : public LogIo {
 public:
  KafkaLog(const KafkaAddress& address, std::int64_t least_partitions)
      : name_(fmt::format("the Kafka topic '{}' at {}", address.topic, address.brokers)),
        lister_(address),
        reader_(address) {
    const auto give_up = std::chrono::steady_clock::now() + kConnectPatience;
    std::optional<std::int64_t> count;
    while (!(count = lister_.count_partitions())) {
      if (std::chrono::steady_clock::now() > give_up) {
        throw InputError(fmt::format("cannot read {}: {}", name_, lister_.trouble()));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    if (*count >= least_partitions) return;
    throw InputError(fmt::format("{} has {} partitions, not {}", name_, *count, least_partitions));
  }

  ~KafkaLog() override {
    for (const auto& [partition, stream] : streams_)
      rd_kafka_consume_stop(reader_.topic(), partition);
  }

  std::optional<std::int64_t> partitions() override {
    const std::scoped_lock lock(mutex_);
    return lister_.count_partitions();
  }

  std::optional<Fetched> fetch(std::int64_t partition, std::int64_t offset) override {
    const std::scoped_lock lock(mutex_);
    const auto number = static_cast<std::int32_t>(partition);
    Stream& stream = stream_at(number, offset);
    Fetched fetched{.next = offset};
    for (std::size_t bytes = 0;
         bytes < kMostFetchedBytes && fetched.records.size() < kMostFetchedRecords;) {
      // Short of the end, more is on its way, and an empty answer would pass for idleness.
      const bool expected = !stream.at_end && !in_doubt_ && fetched.records.empty();
      const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message(
          rd_kafka_consume(reader_.topic(), number, expected ? kRequestTimeoutMs : 0));
      if (!message) break;
      bytes += message->len;
      take(*message, stream, fetched);
    }
    stream.next = fetched.next;
    in_doubt_ = reader_.poll_for_trouble() || in_doubt_;
    if (fetched.next > offset) return fetched;
    if (in_doubt_) in_doubt_ = !lister_.count_partitions();
    return stream.at_end && !in_doubt_ ? std::optional(fetched) : std::nullopt;
  }

 private:
  struct Stream {
    std::int64_t next = 0;
    bool at_end = false;
  };

  /// The client reads ahead, so it starts again for a bundle that is retried or was cut short.
  Stream& stream_at(std::int32_t partition, std::int64_t offset) {
    const auto [entry, added] = streams_.try_emplace(partition);
    if (!added && entry->second.next == offset) return entry->second;
    if (!added) rd_kafka_consume_stop(reader_.topic(), partition);
    if (rd_kafka_consume_start(reader_.topic(), partition,
                               offset == 0 ? RD_KAFKA_OFFSET_BEGINNING : offset) != 0) {
      streams_.erase(entry);
      refuse(partition, offset, rd_kafka_err2str(rd_kafka_last_error()));
    }
    return entry->second = {.next = offset};
  }

  void take(const rd_kafka_message_t& message, Stream& stream, Fetched& fetched) const {
    const auto bytes = [](const void* data, std::size_t size) {
      return size == 0 ? Bytes() : Bytes(static_cast<const char*>(data), size);
    };
    switch (message.err) {
      case RD_KAFKA_RESP_ERR_NO_ERROR:
        stream.at_end = false;
        if (message.offset < fetched.next) break;
        fetched.records.push_back({message.offset, bytes(message.key, message.key_len),
                                   bytes(message.payload, message.len),
                                   rd_kafka_message_timestamp(&message, nullptr)});
        fetched.next = message.offset + 1;
        break;
      case RD_KAFKA_RESP_ERR__PARTITION_EOF:
        stream.at_end = true;
        fetched.next = std::max(fetched.next, message.offset);
        break;
      case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
      case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
      case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
      case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
      case RD_KAFKA_RESP_ERR__BAD_MSG:
      case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
        refuse(message.partition, fetched.next, rd_kafka_message_errstr(&message));
      default:  // The client tries again by itself.
        break;
    }
  }

  [[noreturn]] void refuse(std::int32_t partition, std::int64_t offset, const char* cause) const {
    throw InputError(fmt::format("cannot read partition {} of {} from offset {}: {}", partition,
                                 name_, offset, cause));
  }

  const std::string name_;
  std::mutex mutex_;
  KafkaClient lister_;  ///< Its requests would otherwise queue behind the reader's long polls.
  KafkaClient reader_;
  std::map<std::int32_t, Stream> streams_;
  bool in_doubt_ = false;  ///< Whether a broker has failed since one last answered.
};

}  // namespace

std::shared_ptr<LogIo> open_kafka_log(const KafkaAddress& address, std::int64_t least_partitions) {
  return std::make_shared<KafkaLog>(address, least_partitions);
}

}  // namespace lowtide::real
