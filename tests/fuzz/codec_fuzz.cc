// Any bytes are a record, a timer or a split that reads back as written, or are refused.
#include <cstdlib>

#include "lowtide/engine/cluster/work.h"

namespace {

template <typename Decode, typename Encode>
void check_round_trip(std::string_view input, const Decode& decode, const Encode& encode) {
  lowtide::Bytes written;
  try {
    written = encode(decode(input));
  } catch (const std::out_of_range&) {
    return;
  }
  if (encode(decode(written)) != written) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT
  using namespace lowtide;
  const std::string_view input(data, size);
  check_round_trip(
      input, [](std::string_view bytes) { return Decoder(bytes).record(); },
      [](const Record& record) {
        Bytes bytes;
        Encoder(bytes).record(record);
        return bytes;
      });
  const auto encode = [](const auto& work) { return cluster::encode(work); };
  check_round_trip(input, cluster::decode_timer, encode);
  check_round_trip(input, cluster::decode_split, encode);
  return 0;
}
