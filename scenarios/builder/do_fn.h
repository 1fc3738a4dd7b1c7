// The user's code in a native pipeline, and what it may do with one record or one timer.
#pragma once

#include "lowtide/engine/model/graph.h"

namespace lowtide::scenarios {

class Context {
 public:
  /// For one record, or for a timer: its key, window and hold as a record.
  Context(Bundle& bundle, const std::vector<SideInput>& sides, const Record& current)
      : bundle_(bundle), sides_(sides), current_(current) {}

  void emit(Record record, std::uint32_t output = 0) { bundle_.emit(output, std::move(record)); }
  /// With the current timestamp, window and pane.
  void emit(Bytes key, Bytes value, std::uint32_t output = 0);

  /// What a side input has for the current window.
  std::vector<Record> side(std::uint32_t index = 0);

  // In a stateful step only. State and timers are named within the current key and window.

  Bytes read(const std::string& name) { return bundle_.read_state(cell(name)); }
  void append(const std::string& name, std::string_view bytes) {
    bundle_.append_state(cell(name), bytes);
  }
  void clear(const std::string& name) { bundle_.clear_state(cell(name)); }
  void write(const std::string& name, std::string_view bytes);
  /// It fires once the watermark has passed `time`, or the clock has reached it. Until then the
  /// output is held to `hold`.
  void set_timer(const std::string& name, TimeDomain domain, Timestamp time, Timestamp hold,
                 Bytes payload = {});
  void clear_timer(const std::string& name) { bundle_.clear_timer(cell(name)); }

  /// It tells the judge that this code reads the clock, and so could notice stretched time. Code
  /// that merely sets a timer from now can use `bundle().now_us()`, which does not.
  Timestamp now_ms();
  Bundle& bundle() { return bundle_; }

 private:
  /// Valid until the next call.
  const Cell& cell(const std::string& name);

  Bundle& bundle_;
  const std::vector<SideInput>& sides_;
  const Record& current_;
  std::optional<Cell> cell_;
};

/// Each worker has its own instance, and loses it in a crash or after a failed bundle. An exception
/// fails the bundle.
class DoFn {
 public:
  virtual ~DoFn() = default;
  virtual void process(const Record& record, Context& context) = 0;
  virtual void on_timer(const Timer& /*timer*/, Context& /*context*/) {}
  virtual void start_bundle(Bundle& /*bundle*/) {}
  virtual void finish_bundle(Bundle& /*bundle*/) {}
  /// As Processor::finalize and Processor::close.
  virtual void finalize() {}
  virtual void close() {}
};

/// Code to give a ParDo: a function of a record and a context, or a DoFn to copy for each instance.
class Code {
 public:
  using Function = std::function<void(const Record&, Context&)>;

  template <std::invocable<const Record&, Context&> F>
  Code(F function) : Code(Call(std::move(function))) {}  // NOLINT(google-explicit-constructor)
  template <std::derived_from<DoFn> F>
  Code(F prototype)  // NOLINT(google-explicit-constructor)
      : make_([prototype = std::move(prototype)] { return std::make_unique<F>(prototype); }) {}

  ProcessorFactory processors(std::vector<SideInput> sides) const;

 private:
  struct Call final : DoFn {
    explicit Call(Function called) : function(std::move(called)) {}
    void process(const Record& record, Context& context) override { function(record, context); }
    Function function;
  };

  std::function<std::unique_ptr<DoFn>()> make_;
};

}  // namespace lowtide::scenarios
