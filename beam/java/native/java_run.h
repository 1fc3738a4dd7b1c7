// One run of a Java program: its simulation, and all that the JVM says about it.
#pragma once

#include "lowtide/beam/java/native/java_adapter.h"
#include "lowtide/beam/java/native/network_watch.h"
#include "lowtide/beam/java/native/service_calls.h"
#include "lowtide/beam/model/session.h"

namespace lowtide::beam::java {

class JavaRun {
 public:
  JavaRun(Link& link, NetworkWatch& network, const replay::RunSpec& spec, replay::TraceSink* sink);

  /// Has the JVM run the program, and returns whether that JVM may serve another run. Throws
  /// InputError, or JvmLost with the transform that was running.
  bool run();
  /// Gives the run the verdict of a JVM that was lost. The simulation is left in mid-step.
  void abandon(JvmLost lost);
  replay::Outcome finish();

 private:
  void serve(FromJvm kind, Decoder& in, StageBundle* bundle);
  void serve_program(FromJvm kind, Decoder& in);
  void take_notice(FromJvm kind, Decoder& in);
  void serve_service(Decoder& in, StageBundle* bundle);
  std::string running_transform();
  void start_job(Decoder& in);
  void sleep(Micros span_us);
  void program_failed(Decoder& in);
  bool has_verdict() const { return !simulation_.outcome().blame.empty(); }

  Link& link_;
  NetworkWatch& network_;
  scenarios::Simulation simulation_;
  Session session_;
  JavaAdapter adapter_;
  ServiceCalls services_;
};

}  // namespace lowtide::beam::java
