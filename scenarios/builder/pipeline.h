// Builds the engine's graph, one named transform at a time.
//
//   Pipeline pipeline;
//   pipeline.text_file("Read", "book.txt")
//       .par_do("Length", [](const Record& line, Context& out) {
//         out.emit("bytes", std::to_string(line.value.size()));
//       })
//       .combine("Total", sum())
//       .sink("Out");
//   simulation.start(pipeline.build(), JobOptions{});
#pragma once

#include "lowtide/engine/sources/splittable.h"
#include "lowtide/engine/sources/test_stream.h"
#include "lowtide/engine/windowing/pane_values.h"
#include "lowtide/engine/windowing/strategy.h"
#include "lowtide/scenarios/builder/combiner.h"
#include "lowtide/scenarios/builder/do_fn.h"

namespace lowtide::scenarios {

/// Records to read from, and how they are windowed. It must not outlive its Pipeline.
class Stream {
 public:
  /// Another output of the transform that made this stream.
  Stream output(std::uint32_t index) const;
  /// This and `other` as one input, windowed as this is. It adds no stage.
  Stream with(const Stream& other) const;
  const WindowingStrategy& windowing() const { return windowing_; }

  Stream par_do(std::string name, const Code& code, const std::vector<Stream>& sides = {}) const;
  /// A ParDo with state and timers. Throws InputError if the windows merge.
  Stream stateful(std::string name, const Code& code, const std::vector<Stream>& sides = {}) const;
  /// A splittable ParDo. `bounded` is whether each element's work claims to end.
  Stream splittable(std::string name, SplittableFactory make, bool bounded = true,
                    const std::vector<Stream>& sides = {}) const;

  Stream flatten(std::string name, const std::vector<Stream>& others = {}) const;
  Stream reshuffle(std::string name) const;
  Stream window(std::string name, WindowingStrategy windowing) const;
  /// One record for each pane. `split_values` takes its value apart.
  Stream group_by_key(std::string name) const;
  /// One record for each pane. Whether part of the work is done before the shuffle is a choice.
  Stream combine(const std::string& name, const Combiner& combiner) const;

  /// Publishes the records. With `assertion`, the job counts as waiting for them to be complete.
  Stream sink(std::string name, bool assertion = false) const;

  /// Any other stage. Its inputs, and whether it is in the global window, are filled in.
  Stream then(Stage stage) const;

 private:
  friend class Pipeline;
  explicit Stream(Graph& graph) : graph_(&graph) {}
  static std::vector<SideInput> side_inputs(const std::vector<Stream>& sides);

  Graph* graph_;
  std::vector<Collection> parts_;
  WindowingStrategy windowing_;
};

class Pipeline {
 public:
  Stream impulse(std::string name);
  Stream create(std::string name, std::vector<Record> records);
  /// Reads the file now. Throws InputError.
  Stream text_file(std::string name, const std::string& path);
  /// The lines of a text, as if it were a file.
  Stream text(std::string name, Bytes text);
  Stream test_stream(std::string name, std::vector<StreamTurn> script);
  /// `bounded` is whether it claims to end.
  Stream source(std::string name, SplittableFactory make, bool bounded);

  /// A stage added to this stream gets one impulse.
  Stream root() { return Stream(*graph_); }
  const Graph& graph() const { return *graph_; }
  Graph build() const { return *graph_; }

 private:
  std::unique_ptr<Graph> graph_ = std::make_unique<Graph>();
};

}  // namespace lowtide::scenarios
