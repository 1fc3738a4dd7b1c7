#include "lowtide/beam/java/native/jvm_host.h"

#include "lowtide/beam/host/run_folder.h"
#include "lowtide/beam/java/native/java_run.h"
#include "lowtide/replay/format/writer.h"

namespace lowtide::beam::java {
namespace {

class JvmHost {
 public:
  JvmHost(int socket, HostOptions options) : socket_(socket), options_(std::move(options)) {}

  /// Returns whether it can serve another.
  bool serve(const replay::Request& request) try {
    const replay::RunSpec spec = request.spec();
    renew_run_folder(options_.folder);
    if (!network_) network_.emplace(spec.input);
    if (!jvm_) jvm_.emplace(JvmOptions{spec.input.directory, options_.folder, options_.debug_port});
    jvm_->print_to(request.output());
    std::optional<replay::RecordingWriter> writer;
    if (request.wants().trace) {
      writer.emplace(replay::ByteSink(std::bind_front(replay::write_fully, request.trace())));
    }
    JavaRun run(jvm_->link(), *network_, spec, writer ? &*writer : nullptr);
    const bool reusable = run_program(run) && !request.wants().isolation;
    const replay::Outcome outcome = run.finish();
    jvm_->copy_output();
    if (options_.keeps_files) keep_run_folder(options_.folder, request.output());
    if (reusable) replay::write_fully(socket_, {&kHostIsIdle, 1});
    request.answer(outcome);
    return reusable;
  } catch (const std::exception& error) {
    request.answer(error);
    return false;
  }

 private:
  bool run_program(JavaRun& run) try { return run.run(); } catch (JvmLost& lost) {
    if (lost.blame.detail.empty()) lost.blame.detail = jvm_->describe_death();
    run.abandon(std::move(lost));
    return false;
  }

  int socket_;
  HostOptions options_;
  std::optional<NetworkWatch> network_;
  std::optional<Jvm> jvm_;
};

}  // namespace

void host_jvm(int socket, const HostOptions& options) {
  JvmHost host(socket, options);
  for (;;) {
    const std::unique_ptr<replay::Request> request = replay::Request::receive(socket);
    if (!request || !host.serve(*request)) return;
  }
}

}  // namespace lowtide::beam::java
