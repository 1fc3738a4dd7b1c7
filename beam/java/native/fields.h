// The fields of messages that an Encoder and a Decoder do not know.
#pragma once

#include <bit>
#include <functional>
#include <optional>

#include "lowtide/engine/model/codec.h"
#include "lowtide/replay/outcome.h"

namespace lowtide::beam::java {

inline bool read_flag(Decoder& in) { return in.number() != 0; }
inline std::string read_text(Decoder& in) { return std::string(in.bytes()); }
inline double read_double(Decoder& in) { return std::bit_cast<double>(in.number()); }

template <typename Enum>
Enum read_enum(Decoder& in) {
  return static_cast<Enum>(in.number());
}

template <typename Read>
auto read_optional(Decoder& in, Read read) {
  return read_flag(in) ? std::optional(std::invoke(read, in)) : std::nullopt;
}

template <typename Read>
auto read_list(Decoder& in, Read read) {
  std::vector<std::invoke_result_t<Read, Decoder&>> items;
  for (std::uint64_t left = in.number(); left > 0; --left) items.push_back(std::invoke(read, in));
  return items;
}

inline Window read_window(Decoder& in) { return in.window(); }
inline Record read_record(Decoder& in) { return in.record(); }

inline replay::Blame read_blame(Decoder& in) {
  return {read_text(in), read_text(in), read_text(in), read_text(in), in.number32()};
}

template <typename Texts>
void write_texts(Encoder& out, const Texts& texts) {
  out.number(texts.size());
  for (const auto& text : texts) out.bytes(text);
}

template <typename Records>
void write_records(Encoder& out, const Records& records) {
  out.number(records.size());
  for (const Record& record : records) out.record(record);
}

}  // namespace lowtide::beam::java
