// What a run's collections and files held, in a size that does not grow with them.
#pragma once

#include "lowtide/engine/events/time.h"
#include "lowtide/replay/outcome.h"

namespace lowtide::replay {

/// Of a multiset of elements. Each field is a sum over them, so their order does not matter.
struct ElementSums {
  std::uint64_t count = 0;
  std::uint64_t exact = 0;
  std::uint64_t stamped = 0;  ///< Of the elements with their timestamps.
  std::uint64_t shapes = 0;   ///< Of the elements with their fractions left out.
  double fractions = 0;       ///< Each weighted by its place in its element's shape.
  double tolerance = 0;       ///< How far rounding may have moved `fractions`.
  std::uint64_t words = 0;    ///< Of the elements, each with its words in any order.
  std::uint64_t items = 0;    ///< Of the items of the lists in the elements.
};

struct WindowContents {
  Window window{};
  ElementSums sums{};
};

struct ElementSample {
  std::uint64_t hash = 0;
  Window window{};
  std::string text{};
  std::uint64_t count = 0;
};

struct Contents {
  static constexpr std::size_t kMostWindows = 256;
  static constexpr std::size_t kMostSamples = 128;

  std::vector<WindowContents> windows{};  ///< The earliest, in order.
  bool more_windows = false;
  /// The distinct elements with the lowest hashes, in that order, so that two runs keep the same.
  std::vector<ElementSample> samples{};
  std::uint64_t count = 0;
  bool informative = false;  ///< Whether any element is other than kNoValue.
  bool complete = false;
  std::string left_out{};  ///< Why it cannot be compared, if it cannot.
};

/// The text of the element that a function gives when it is called only for its effect.
inline constexpr std::string_view kNoValue = "None";

struct TransformResults {
  std::string name{};
  std::vector<Contents> outputs{};
  Contents files{};          ///< The lines or rows that its own code wrote.
  std::string may_differ{};  ///< As in FlowTransform, and for what it did in this run.
  bool ran_again = false;    ///< Whether a bundle of its stage was lost.
};

struct JobResults {
  std::vector<TransformResults> transforms{};
  bool drained = false;
};

struct Results {
  std::vector<JobResults> jobs{};
  /// The run's warnings if it passed, for then they explain no failure.
  std::vector<Blame> harmless{};
};

}  // namespace lowtide::replay
