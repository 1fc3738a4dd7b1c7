#include "lowtide/scenarios/transforms/values.h"

#include "lowtide/scenarios/yaml/scalars.h"

namespace lowtide::scenarios {
namespace {

void describe_element(yaml::Fields& fields, Element& element) {
  fields.optional("key", element.key, yaml::text());
  fields.required("value", element.value, yaml::text());
  fields.optional("time", element.time, yaml::timestamp());
  fields.check(element.time <= kGlobalWindowEnd, "no record can be later than the global window");
}

}  // namespace

yaml::Form<std::vector<Element>> elements_form() {
  return yaml::list_of(
      yaml::or_just("value", yaml::text().schema, yaml::object<Element>(describe_element)));
}

std::vector<Record> records_of(const std::vector<Element>& elements) {
  std::vector<Record> records;
  records.reserve(elements.size());
  for (const Element& element : elements) {
    records.push_back({element.key, element.value, element.time});
  }
  return records;
}

Bytes joined(std::vector<std::string_view> values) {
  std::ranges::sort(values);
  Bytes all;
  for (const std::string_view value : values) all.append(value).push_back(',');
  if (!all.empty()) all.pop_back();
  return all;
}

Bytes joined_values(const std::vector<Record>& records) {
  std::vector<std::string_view> values;
  values.reserve(records.size());
  for (const Record& record : records) values.emplace_back(record.value);
  return joined(std::move(values));
}

}  // namespace lowtide::scenarios
