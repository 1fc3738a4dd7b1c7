// text-file: the lines of a file, or of a text in the scenario.
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

void describe_text_file(yaml::Fields& fields, kind::TextFile& file) {
  fields.optional("path", file.path, yaml::path());
  if (fields.writing() && file.path.empty()) {
    fields.required("text", file.text, yaml::text());
  } else {
    fields.optional("text", file.text, yaml::text());
  }
  fields.check(file.path.empty() == fields.has("text"), "give either 'path' or 'text'");
}

Stream attach_text_file(const kind::TextFile& file, const Site& site) {
  return file.path.empty() ? site.pipeline.text(site.name, file.text)
                           : site.pipeline.text_file(site.name, file.path);
}

}  // namespace

KindEntry text_file_entry() {
  return kind_entry({.name = "text-file", .source = true}, attach_text_file, describe_text_file);
}

}  // namespace lowtide::scenarios
