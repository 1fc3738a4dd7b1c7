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
  /// unless its windows were assigned after that. Under engine revision 1, no view waits for
  /// expiry.
  View(const CollectionSpec& collection, bool singleton, std::optional<StageId> pane_reader,
       bool revision_1);

  /// Whether its value may change, so that it needs a stage that runs `firings`.
  bool has_firings() const;
  ProcessorFactory firings() const;
  bool ready_on_first_pane() const;
  bool windowed() const { return !collection_->windowing.global; }
  /// The window under which the engine keeps this one's elements, and for whose end a reader waits.
  /// Where the only pane comes at expiry, as for Wait.on, it lasts until then.
  Window kept_under(Window window) const;
  std::optional<StageId> pane_reader() const { return pane_reader_; }

  /// The encoded elements, from the records that have reached one window. `one_key` says whether
  /// `pane_reader` has seen only one key, so that each pane replaces those before it.
  std::vector<Bytes> read(std::vector<Record> records, bool one_key) const;

  Collection from{};

 private:
  const CollectionSpec* collection_;
  bool singleton_;
  std::optional<StageId> pane_reader_;
  bool waits_for_expiry_;
};

}  // namespace lowtide::beam
