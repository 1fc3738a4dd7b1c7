find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

lowtide_part(tools EXCLUDE "^(main\\.cc|bench/)")
target_link_libraries(lowtide_tools
  PUBLIC lowtide::scenarios
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
