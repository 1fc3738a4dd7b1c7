find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)

lowtide_part(scenarios)
target_link_libraries(lowtide_scenarios
  PUBLIC lowtide::engine lowtide::replay
  PRIVATE fmt::fmt yaml-cpp ${XXHASH_LIBRARY})
