// When a side input is ready, and which of its elements a DoFn sees.
//
// A triggered side input passes through a grouping of its own, under one key, as on production
// runners. Its reader sees that grouping's latest firing.
#pragma once

#include "lowtide/beam/model/pipeline.h"
#include "lowtide/engine/model/graph.h"

namespace lowtide::beam {

class View {
 public:
  /// `pane_reader` is the stage that read the panes of the last grouping before the collection,
  /// unless its windows were assigned after that.
  View(const CollectionSpec& collection, bool singleton, std::optional<StageId> pane_reader)
      : collection_(&collection), singleton_(singleton), pane_reader_(pane_reader) {}

  /// Whether its value may change, so that it needs a stage that runs `firings`.
  bool has_firings() const;
  ProcessorFactory firings() const;
  bool ready_on_first_pane() const;
  bool windowed() const { return !collection_->windowing.global; }
  std::optional<StageId> pane_reader() const { return pane_reader_; }

  /// The encoded elements, from the records that have reached one window. `one_key` says whether
  /// `pane_reader` has seen only one key, so that each pane replaces those before it.
  std::vector<Bytes> read(std::vector<Record> records, bool one_key) const;

  Collection from{};

 private:
  const CollectionSpec* collection_;
  bool singleton_;
  std::optional<StageId> pane_reader_;
};

}  // namespace lowtide::beam
