// `lowtide catalogue`: the scenarios that come with Lowtide, wherever it is installed.
#include <filesystem>

#include "lowtide/engine/sources/text_file.h"
#include "lowtide/scenarios/format/format.h"
#include "lowtide/tools/cli/installed_files.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

std::filesystem::path catalogue_folder() {
  if (const auto folder = installed_file("catalogue")) return *folder;
  throw InputError("no catalogue is installed with this command");
}

class CatalogueCommand : public Subcommand {
 public:
  Help help() const override {
    return {"catalogue",
            "List the scenarios that come with Lowtide",
            {"lowtide catalogue", "lowtide run \"$(lowtide catalogue --folder)/drain.yaml\""}};
  }

  void declare(Syntax& syntax) override {
    syntax.flag("--folder", only_folder_, "Print only the folder that holds them");
  }

  ExitCode execute(Console& console, const Frontends& /*frontends*/) override {
    const std::filesystem::path folder = catalogue_folder();
    if (only_folder_ && !console.json()) {
      console.print(Text().line(folder.string()));
      return ExitCode::kOk;
    }
    std::vector<std::filesystem::path> paths;
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (file.path().extension() == ".yaml") paths.push_back(file.path());
    }
    std::ranges::sort(paths);

    Text text = Text().line(folder.string());
    Json listed = Json::array();
    for (const std::filesystem::path& path : paths) {
      const std::string description =
          scenarios::read_scenario({.path = path, .text = read_file(path)}).description;
      listed.push(Json::object().set("path", path.string()).set("description", description));
      text.add("  ").line(path.lexically_relative(folder).string(), Style::kStrong);
      text.add("      ").line(description.substr(0, description.find_last_not_of('\n') + 1));
    }
    console.print(text);
    console.result(verdictless_json().set("folder", folder.string()).set("scenarios", listed));
    return ExitCode::kOk;
  }

 private:
  bool only_folder_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> catalogue_command() { return std::make_unique<CatalogueCommand>(); }

}  // namespace lowtide::tools
