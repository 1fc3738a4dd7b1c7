// The format's promises over time: no field goes unrecorded, and old recordings still open.
#include "lowtide/replay/format/schema.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/reader.h"
#include "replay/format/sample_trace.h"

namespace lowtide::replay {
namespace {

struct AnyField {
  template <typename T>
  operator T() const {  // NOLINT(google-explicit-constructor)
    std::abort();
  }
};

template <typename T, typename... Fields>
constexpr std::size_t declared_fields() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return declared_fields<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

struct FieldCounter {
  void section(const auto&... fields) { count = sizeof...(fields); }
  void operator()(const auto&... fields) { count = sizeof...(fields); }
  std::size_t count = 0;
};

template <typename... Types>
void expect_all_fields_recorded(std::variant<Types...>* /*types*/) {
  const auto check = [](auto value) {
    FieldCounter counter;
    format::serialize(counter, value);
    EXPECT_EQ(counter.count, declared_fields<decltype(value)>())
        << "append the new field to replay/format/schema.h: " << typeid(value).name();
  };
  (check(Types{}), ...);
}

TEST(Schema, RecordsEveryField) {
  using Others = std::variant<RunSpec, Input, Fingerprint, Budget, sim::Plan, sim::Branch,
                              sim::Moment, Outcome, Blame, Observation, StageInfo, JobOptions,
                              Record, Window, Pane, Place, SplitProgress>;
  expect_all_fields_recorded(static_cast<Event*>(nullptr));
  expect_all_fields_recorded(static_cast<sim::Decision*>(nullptr));
  expect_all_fields_recorded(static_cast<Others*>(nullptr));
}

}  // namespace
}  // namespace lowtide::replay
