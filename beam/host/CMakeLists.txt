find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)

lowtide_part(beam_host FOLDER beam/host)
target_link_libraries(lowtide_beam_host
  PUBLIC lowtide::beam
  PRIVATE fmt::fmt Threads::Threads ${SECCOMP_LIBRARY} ${XXHASH_LIBRARY})
