// `lowtide jar`: where the jar for Java builds is.
#include "lowtide/tools/cli/installed_files.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

class JarCommand : public Subcommand {
 public:
  Help help() const override {
    return {"jar",
            "Print the path of the jar with the JUnit rule, the extension and the runner",
            {"lowtide jar", "cp \"$(lowtide jar)\" libs/"}};
  }

  void declare(Syntax& /*syntax*/) override {}

  ExitCode execute(Console& console, const Frontends& /*frontends*/) override {
    const std::string jar = lowtide_jar();
    console.print(Text().line(jar));
    console.result(verdictless_json().set("jar", jar));
    return ExitCode::kOk;
  }
};

}  // namespace

std::unique_ptr<Subcommand> jar_command() { return std::make_unique<JarCommand>(); }

}  // namespace lowtide::tools
