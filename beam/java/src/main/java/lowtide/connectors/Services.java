package lowtide.connectors;

import lowtide.determinism.Determinism;
import lowtide.runner.Attempt;
import lowtide.runner.Session;
import lowtide.translation.Unsupported;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Out;

/** Calls to the run's stand-ins, which beam/java/native/service_calls.cc serves. */
final class Services {
  /** As services::Service. */
  enum Service {
    PUBSUB,
    KAFKA
  }

  /** As ServiceCall, in beam/java/native/protocol.h. */
  enum Call {
    BEGIN,
    ADD_SINK,
    HAS_MESSAGES,
    PUBLISH,
    ADD_READ,
    TOPICS,
    PARTITIONS,
    OFFSET,
    FETCH,
    PRODUCE,
    COMMIT,
    REACHED_OUT;

    Out begin() {
      return Out.of(FromJvm.SERVICE).number(ordinal());
    }
  }

  record Outcome(boolean takesEffect, boolean succeeds) {}

  /** Whether a topic or subscription has a feed, and whether the run may write it. */
  record Filling(boolean fed, boolean written) {}

  private Services() {}

  static In ask(Out message) {
    if (Determinism.current() == null) {
      throw new Unsupported("", "a thread that runs in real time uses Kafka or Pub/Sub");
    }
    return Session.hosted().link().call(message);
  }

  /** Records a call, draws its faults, and waits for its latency. */
  static Outcome attempt(Service service, String operation, String resource, int count) {
    In reply =
        ask(
            Call.BEGIN
                .begin()
                .number(service.ordinal())
                .text(operation)
                .text(resource)
                .number(count));
    long latency = reply.integer();
    if (latency > 0) {
      Determinism.await(() -> false, latency);
    }
    return new Outcome(reply.flag(), reply.flag());
  }

  /** Tries until it succeeds, as a client does. The effect runs again if a reply is lost. */
  static void call(Service service, String operation, String resource, int count, Runnable effect) {
    for (boolean done = false; !done; ) {
      Outcome outcome = attempt(service, operation, resource, count);
      if (outcome.takesEffect()) {
        effect.run();
      }
      done = outcome.succeeds();
    }
  }

  static void addSink(String name) {
    ask(Call.ADD_SINK.begin().text(name));
  }

  static Filling fillingOf(String name) {
    In reply = ask(Call.HAS_MESSAGES.begin().text(name));
    return new Filling(reply.flag(), reply.flag());
  }

  /** The full name of the running step, or "" outside bundles. */
  static String transform() {
    return Determinism.current() instanceof Attempt attempt ? attempt.transform() : "";
  }

  static boolean isOffline() {
    return Session.hosted().request().offline();
  }
}
