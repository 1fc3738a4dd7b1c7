find_package(fmt REQUIRED)

lowtide_part(beam_java FOLDER beam/java/native)
target_link_libraries(lowtide_beam_java
  PUBLIC lowtide::beam_host lowtide::tools PRIVATE fmt::fmt)
