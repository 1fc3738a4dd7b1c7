find_package(fmt REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

lowtide_header_part(seam engine/seam)
lowtide_header_part(events engine/events)
target_link_libraries(lowtide_events INTERFACE lowtide::seam)

lowtide_part(engine)
target_link_libraries(lowtide_engine PRIVATE fmt::fmt ${XXHASH_LIBRARY})
