#include "lowtide/scenarios/real/observations.h"

#include "lowtide/engine/model/codec.h"

namespace lowtide::scenarios {
namespace {

/// The common part of a source's I/O that goes through an Exchange.
template <class Io>
class Exchanging : public Io {
 public:
  Exchanging(Exchange exchange, std::int64_t source, std::shared_ptr<Io> io)
      : exchange_(std::move(exchange)), source_(source), io_(std::move(io)) {}

 protected:
  template <class Answer>
  Bytes ask(Observed kind, std::initializer_list<std::int64_t> arguments, const Answer& answer) {
    replay::Observation question = observed(kind, source_);
    for (const std::int64_t argument : arguments) Encoder(question.data).integer(argument);
    return exchange_(std::move(question), [&](Bytes& data) { answer(*io_, Encoder(data)); });
  }

 private:
  Exchange exchange_;
  std::int64_t source_;
  std::shared_ptr<Io> io_;
};

class ExchangingFile final : public Exchanging<FileIo> {
 public:
  using Exchanging::Exchanging;

  FileStatus status(FileId file) override {
    const Bytes data =
        ask(Observed::kFileStatus, {static_cast<std::int64_t>(file)}, [&](FileIo& io, Encoder out) {
          const FileStatus status = io.status(file);
          out.number(status.next).number(status.read_only ? 1 : 0);
        });
    return SeenStatus(data).status;
  }

  Bytes read(FileId file, std::int64_t offset, std::int64_t most) override {
    const Bytes data =
        ask(Observed::kFileRead, {static_cast<std::int64_t>(file), offset, most},
            [&](FileIo& io, Encoder out) { out.bytes(io.read(file, offset, most)); });
    return Bytes(SeenRead(data).bytes);
  }
};

class ExchangingLog final : public Exchanging<LogIo> {
 public:
  using Exchanging::Exchanging;

  std::optional<std::int64_t> partitions() override {
    return seen_partitions(ask(Observed::kPartitions, {}, [](LogIo& io, Encoder out) {
      if (const auto count = io.partitions()) out.integer(*count);
    }));
  }

  std::optional<Fetched> fetch(std::int64_t partition, std::int64_t offset) override {
    const Bytes data = ask(Observed::kFetch, {partition, offset}, [&](LogIo& io, Encoder out) {
      const std::optional<Fetched> fetched = io.fetch(partition, offset);
      if (!fetched) return;
      out.integer(fetched->next);
      for (const LogRecord& record : fetched->records) {
        out.integer(record.offset).bytes(record.key).bytes(record.value).integer(record.time);
      }
    });
    return SeenFetch(data).fetched;
  }
};

}  // namespace

std::shared_ptr<FileIo> through(Exchange exchange, std::int64_t source,
                                std::shared_ptr<FileIo> io) {
  return std::make_shared<ExchangingFile>(std::move(exchange), source, std::move(io));
}

std::shared_ptr<LogIo> through(Exchange exchange, std::int64_t source, std::shared_ptr<LogIo> io) {
  return std::make_shared<ExchangingLog>(std::move(exchange), source, std::move(io));
}

SeenStatus::SeenStatus(std::string_view data) {
  Decoder in(data);
  file = static_cast<FileId>(in.integer());
  status = {in.number(), in.number() != 0};
}

SeenRead::SeenRead(std::string_view data) {
  Decoder in(data);
  file = static_cast<FileId>(in.integer());
  offset = in.integer();
  most = in.integer();
  bytes = in.bytes();
}

std::optional<std::int64_t> seen_partitions(std::string_view data) {
  return data.empty() ? std::nullopt : std::optional(Decoder(data).integer());
}

SeenFetch::SeenFetch(std::string_view data) {
  Decoder in(data);
  partition = in.integer();
  in.integer();  // The offset asked for.
  if (in.done()) return;
  fetched = Fetched{.next = in.integer()};
  while (!in.done()) {
    fetched->records.push_back({in.integer(), Bytes(in.bytes()), Bytes(in.bytes()), in.integer()});
  }
}

}  // namespace lowtide::scenarios
