#include "lowtide/beam/java/native/java_frontend.h"

#include <csignal>
#include <filesystem>
#include <utility>

#include "lowtide/beam/host/program_input.h"
#include "lowtide/beam/java/native/installation.h"
#include "lowtide/beam/java/native/jvm_pool.h"
#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/run/yaml_frontend.h"

namespace lowtide::beam::java {
namespace {

constexpr const char* kJavaKind = "java";

/// By Java's convention, the last part of a class's name begins with a capital.
bool names_a_class(const std::string& path) {
  const std::string name = path.substr(0, path.find('#'));
  const auto is_foreign = [](unsigned char c) {
    return c < 0x80 && std::isalnum(c) == 0 && c != '.' && c != '_' && c != '$';
  };
  if (std::ranges::any_of(name, is_foreign) || scenarios::yaml_frontend()->accepts(path))
    return false;
  std::error_code missing;
  const auto first = static_cast<unsigned char>(name[name.rfind('.') + 1]);
  return std::isupper(first) != 0 && !std::filesystem::exists(path, missing);
}

struct Description {
  std::vector<std::string> entries;  ///< The program, or each of its tests.
  std::vector<std::string> files;    ///< Those that hold its own code.
};

Description describe(Jvm& jvm, const std::string& path, const std::string& classpath) {
  const auto on_pipe = std::signal(SIGPIPE, SIG_IGN);
  jvm.link().send(ToJvm::kDescribe,
                  [&](Encoder& out) { out.number(kProtocolVersion).bytes(path).bytes(classpath); });
  std::signal(SIGPIPE, on_pipe);
  try {
    auto [kind, in] = jvm.link().receive();
    if (kind == FromJvm::kBadInput) throw InputError(read_text(in));
    if (kind != FromJvm::kDone) throw std::runtime_error(read_text(in));
    return {read_list(in, read_text), read_list(in, read_text)};
  } catch (const JvmLost& lost) {
    throw InputError(path + ": it could not be loaded. " +
                     (lost.blame.detail.empty() ? jvm.describe_death() : lost.blame.detail));
  }
}

class JavaFrontend final : public scenarios::Frontend {
 public:
  explicit JavaFrontend(bool keeps_files) : options_{.keeps_files = keeps_files} {}

  std::string kind() const override { return kJavaKind; }
  bool hosts_programs() const override { return true; }
  bool accepts(const std::string& path) const override {
    return path.ends_with(".jar") || names_a_class(path);
  }

  replay::RunSpec load(const std::string& path,
                       const std::vector<std::string>& arguments) override {
    return load_all(path, arguments, "").front();
  }

  std::vector<replay::RunSpec> load_all(const std::string& path,
                                        const std::vector<std::string>& arguments,
                                        const std::string& given_classpath) override {
    const char* inherited = std::getenv("CLASSPATH");
    const bool inherits = given_classpath.empty() && !path.ends_with(".jar");
    const std::string classpath = !inherits              ? given_classpath
                                  : inherited != nullptr ? inherited
                                                         : ".";
    const Description description = describe(describer_for(path, classpath), path, classpath);
    replay::Input input = program_input(path, arguments, description.files);
    input.kind = kJavaKind;
    input.classpath = classpath;
    std::vector<replay::RunSpec> specs;
    for (const std::string& entry : description.entries) {
      input.path = entry;
      specs.push_back({.input = input, .plan = {.start_us = kProgramStartUs}});
    }
    return specs;
  }

  void prepare(const replay::Input& input) override {
    std::ignore = std::pair(java_program(), lowtide_jar());
    check_sources(input);
    describer_.reset();
    if (!pool_) pool_.emplace(options_);
  }

  replay::Outcome run(const replay::RunSpec& spec, replay::TraceSink* sink) override {
    if (!pool_) prepare(spec.input);
    return replay::request_run(pool_->socket(), spec, sink,
                               {.isolation = std::exchange(isolates_, false)});
  }

  void isolate_next_run() override { isolates_ = true; }

  bool await_debugger(std::uint16_t port) override {
    options_.debug_port = port;
    pool_.reset();
    return true;
  }

 private:
  /// The tests of one class share a JVM, as a new one takes a second.
  Jvm& describer_for(const std::string& path, const std::string& classpath) {
    const std::string subject = path.substr(0, path.find_first_of("#$")) + "#" + classpath;
    if (std::exchange(described_, subject) != subject || !describer_) {
      describer_.emplace(JvmOptions{.directory = std::filesystem::current_path()});
    }
    return *describer_;
  }

  HostOptions options_;
  std::optional<Jvm> describer_;
  std::string described_;
  std::optional<JvmPool> pool_;
  bool isolates_ = false;
};

}  // namespace

std::unique_ptr<scenarios::Frontend> java_frontend(bool keeps_files) {
  return std::make_unique<JavaFrontend>(keeps_files);
}

}  // namespace lowtide::beam::java
