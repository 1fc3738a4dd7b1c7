#include "lowtide/beam/java/native/java_run.h"

#include "lowtide/beam/java/native/bundle_calls.h"
#include "lowtide/beam/java/native/pipeline_reader.h"
#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/text/names.h"

namespace lowtide::beam::java {
namespace {

using replay::Verdict;

constexpr const char* kDrainNote =
    "The program failed after its job was drained. A drain stops the sources early, so a check of "
    "exact contents may rightly fail.";

void write_verdict(Encoder& out, Verdict verdict, const std::vector<replay::Blame>& blame) {
  out.number(static_cast<std::uint64_t>(verdict)).number(blame.size());
  for (const replay::Blame& each : blame) {
    out.bytes(each.transform)
        .bytes(each.cause)
        .bytes(each.detail)
        .bytes(each.file)
        .number(each.line);
  }
}

}  // namespace

JavaRun::JavaRun(Link& link, NetworkWatch& network, const replay::RunSpec& spec,
                 replay::TraceSink* sink)
    : link_(link),
      network_(network),
      simulation_(spec, sink),
      session_(simulation_),
      adapter_(link, std::bind_front(&JavaRun::serve, this)),
      services_(link, simulation_.services()) {
  link.after_receiving([this] { network_.hear_filter([this] { return running_transform(); }); });
}

bool JavaRun::run() try {
  const replay::RunSpec& spec = simulation_.spec();
  link_.send(ToJvm::kRun, [&spec](Encoder& out) {
    out.number(kProtocolVersion).bytes(spec.input.path).bytes(spec.input.classpath);
    write_texts(out, spec.input.arguments);
    out.numbers(spec.plan.seed, spec.data_seed, spec.plan.start_us, spec.inspects_elements(),
                spec.input.offline, spec.mode == Mode::kBatch);
    write_texts(out, allowed_hosts_of(spec.input));
  });
  for (;;) {
    auto [kind, in] = link_.receive();
    if (kind == FromJvm::kDone) return read_flag(in);
    serve(kind, in, nullptr);
  }
} catch (const Escaped& escaped) {
  std::rethrow_exception(escaped.error);
} catch (JvmLost& lost) {
  if (lost.blame.transform.empty()) lost.blame.transform = running_transform();
  throw;
}

std::string JavaRun::running_transform() {
  const std::optional<StageId> stage = adapter_.running_stage();
  return stage ? session_.job()->stages().at(*stage).label() : simulation_.spec().input.path;
}

replay::Outcome JavaRun::finish() {
  link_.after_receiving({});
  network_.report(simulation_);
  return simulation_.finish();
}

void JavaRun::abandon(JvmLost lost) { simulation_.report(lost.verdict, std::move(lost.blame)); }

void JavaRun::serve(FromJvm kind, Decoder& in, StageBundle* bundle) {
  if (kind == FromJvm::kBadInput) throw InputError(read_text(in));
  if (kind == FromJvm::kBug) throw std::runtime_error(read_text(in));
  if (kind == FromJvm::kAbandon) throw JvmLost{read_enum<Verdict>(in), read_blame(in)};
  if (kind < FromJvm::kNote) return serve_program(kind, in);
  if (kind < FromJvm::kService) return take_notice(kind, in);
  if (kind == FromJvm::kService) return serve_service(in, bundle);
  if (bundle == nullptr) throw std::logic_error("the JVM spoke of a bundle while none ran");
  serve_bundle(link_, *bundle, kind, in);
}

void JavaRun::serve_service(Decoder& in, StageBundle* bundle) {
  const auto call = read_enum<ServiceCall>(in);
  if (call != ServiceCall::kReachedOut) return services_.serve(call, in, bundle);
  replay::Blame where = read_blame(in);
  if (where.transform.empty()) where.transform = running_transform();
  const std::string host = read_text(in);
  network_.add(where, host, read_text(in));
}

void JavaRun::serve_program(FromJvm kind, Decoder& in) {
  switch (kind) {
    case FromJvm::kStartJob:
      return start_job(in);
    case FromJvm::kSleep:
      return sleep(in.integer());
    case FromJvm::kDrain:
      return simulation_.drain();
    case FromJvm::kCancel:
      return simulation_.cancel();
    case FromJvm::kMetrics:
      return link_.reply([this](Encoder& out) { write_texts(out, session_.job()->metrics()); });
    case FromJvm::kCaughtFailure: {
      const bool excused = session_.job()->excuse_failure(read_flag(in));
      return link_.reply([excused](Encoder& out) { out.numbers(excused); });
    }
    case FromJvm::kProgramFailed:
      return program_failed(in);
    default:
      throw std::logic_error("the JVM answered what was not asked");
  }
}

void JavaRun::take_notice(FromJvm kind, Decoder& in) {
  replay::WarningLog& warnings = simulation_.warnings();
  switch (kind) {
    case FromJvm::kNote:
      return simulation_.note(read_text(in));
    case FromJvm::kWarn:
      return warnings.warn(read_blame(in));
    case FromJvm::kRaisedAt: {
      replay::Blame at = read_blame(in);
      return warnings.raised_at(at.transform, std::move(at.file), at.line);
    }
    case FromJvm::kExcuse: {
      const std::string_view step = in.bytes();
      return warnings.results().excuse(step, read_text(in));
    }
    case FromJvm::kLeaveOut: {
      const std::uint32_t collection = in.number32();
      return warnings.results().leave_out(collection, read_text(in));
    }
    case FromJvm::kSawEndOfGlobalWindow:
      return session_.job()->saw_end_of_global_window(in.number32());
    default:
      break;
  }
  const std::uint64_t job = in.number();
  const std::string_view step = in.bytes();
  if (kind == FromJvm::kAddFile) {
    warnings.results().add_file(job, step, read_list(in, read_text));
  } else {
    warnings.results().leave_out_files(job, step, read_text(in));
  }
}

/// The reply is why the pipeline is not supported, or else empty and followed by the plan.
void JavaRun::start_job(Decoder& in) try {
  const Job& job = session_.start(read_pipeline(in));
  link_.reply([&job](Encoder& out) { write_plan(out.bytes(""), job); });
} catch (const UnsupportedError& error) {
  link_.reply([&error](Encoder& out) { out.bytes(error.what()); });
}

/// The reply has the time, the state if the job has just ended, and the verdict with its blame if
/// that is news.
void JavaRun::sleep(Micros span_us) {
  const bool was_running = session_.running();
  const auto given_up = session_.sleep(adapter_, span_us);
  const std::optional<JobEnd> end = was_running ? session_.end() : std::nullopt;
  link_.reply([&](Encoder& out) {
    out.integer(session_.now_us()).bytes(end ? replay::name_of(end->state) : "");
    if (given_up) return write_verdict(out, given_up->first, {given_up->second});
    if (!end || end->verdict == Verdict::kOk) return write_verdict(out, Verdict::kOk, {});
    write_verdict(out, end->verdict, simulation_.outcome().blame);
  });
}

void JavaRun::program_failed(Decoder& in) {
  const auto verdict = read_enum<Verdict>(in);
  if (has_verdict()) return;
  simulation_.report(verdict, read_blame(in));
  if (verdict != Verdict::kWrong || session_.job() == nullptr) return;
  if (simulation_.outcome().state == JobState::kDrained) simulation_.note(kDrainNote);
  session_.job()->explain_profile();
}

}  // namespace lowtide::beam::java
