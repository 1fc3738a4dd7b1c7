find_package(fmt REQUIRED)

lowtide_part(beam FOLDER beam/model)
target_link_libraries(lowtide_beam PUBLIC lowtide::scenarios PRIVATE fmt::fmt)
