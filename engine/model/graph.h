// The one form in which the engine takes a pipeline. A stage reads only from earlier stages.
#pragma once

#include "lowtide/engine/model/processor.h"

namespace lowtide {

/// One output of one stage. All the outputs of a stage share its output watermark.
struct Collection {
  StageId stage = 0;
  std::uint32_t output = 0;
  friend auto operator<=>(const Collection&, const Collection&) = default;
};

struct SideInput {
  Collection from{};
  /// The side window that a main window reads. If empty, the global window.
  std::function<Window(const Window&)> map_window{};
  /// A side window is ready when its watermark has passed it. With this, also once it has a record.
  bool ready_on_first_pane = false;
};

struct Stage {
  /// Graph::add fills in `inputs` and `side_inputs`, and clears `bounded` if an input is unbounded.
  StageInfo info{};
  /// Flattened. A stage with none gets one impulse: an empty record at -inf in the global window.
  std::vector<Collection> inputs{};
  std::vector<SideInput> side_inputs{};
  /// Whether a stage that is not keyed has its input dealt out over the shards, and not kept on
  /// the shard that made it.
  bool spread = false;
  ProcessorFactory make_processor{};
  /// Whether, in batch mode, its input watermark moves only to +inf, so that nothing is late.
  bool whole_input_in_batch = false;
  /// Whether the retry of a bundle may take fewer of its records, and in another order.
  bool vary_retries = false;

  bool keyed() const {
    return info.kind == StageKind::kStateful || info.kind == StageKind::kGrouping;
  }
};

class Graph {
 public:
  /// One reader of a collection.
  struct Reader {
    std::uint32_t output = 0;
    StageId stage = 0;
    std::optional<std::uint32_t> side_index{};
  };

  /// Throws InputError if the stage reads from one that is not yet in the graph.
  StageId add(Stage stage);

  StageId size() const { return static_cast<StageId>(stages_.size()); }
  const Stage& stage(StageId id) const { return stages_[id]; }
  /// What to pass to Runtime::choose for a choice about the stage.
  std::uint32_t choice_entity(StageId id) const {
    const std::uint32_t key = stages_[id].info.choice_key;
    return key != 0 ? key : id;
  }
  const std::vector<Reader>& readers(StageId id) const { return readers_[id]; }

  /// The last stage with this label or member, or with one under "name/". Throws InputError if
  /// there is none.
  StageId find(std::string_view name) const;

  /// Replaces each stage's factory, to put a decorator around its processors.
  void wrap_processors(const std::function<ProcessorFactory(StageId, ProcessorFactory)>& wrap);

 private:
  std::vector<Stage> stages_;
  std::vector<std::vector<Reader>> readers_;
};

}  // namespace lowtide
