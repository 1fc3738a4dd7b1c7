find_package(absl REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(cereal REQUIRED)
find_package(fmt REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

lowtide_part(replay)
target_link_libraries(lowtide_replay
  PUBLIC lowtide::events lowtide::sim
         absl::btree absl::flat_hash_map absl::flat_hash_set absl::node_hash_set
  PRIVATE Boost::headers cereal::cereal fmt::fmt ${XXHASH_LIBRARY} ${ZSTD_LIBRARY})
