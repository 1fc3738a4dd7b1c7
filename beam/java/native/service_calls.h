// Serves the calls of the Java connectors' clients to the stand-ins.
#pragma once

#include "lowtide/beam/java/native/kafka_consumers.h"
#include "lowtide/beam/java/native/link.h"

namespace lowtide::beam::java {

class ServiceCalls {
 public:
  ServiceCalls(Link& link, services::Services& services)
      : link_(link), services_(services), consumers_(services) {}

  /// Without a bundle, a call takes no time and meets no fault. Throws InputError.
  void serve(ServiceCall call, Decoder& in, StageBundle* bundle);

 private:
  void answer(ServiceCall call, Decoder& in, StageBundle* bundle, Encoder& out);
  void answer_kafka(ServiceCall call, Decoder& in, StageBundle* bundle, Encoder& out);
  void write(ServiceCall call, Decoder& in, Encoder& out);
  void fetch(Decoder& in, StageBundle* bundle, Encoder& out);

  Link& link_;
  services::Services& services_;
  KafkaConsumers consumers_;
};

}  // namespace lowtide::beam::java
