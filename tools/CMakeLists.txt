find_package(absl REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
# Its headers alone: its CMake package would link the shared library.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

lowtide_part(tools EXCLUDE "^(allocator\\.cc|main\\.cc|bench/)")
target_link_libraries(lowtide_tools
  PUBLIC lowtide::scenarios
  PRIVATE absl::strings Boost::headers CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
          ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})

# Parsing happens once, and optimising CLI11 takes longer than compiling the engine.
set_source_files_properties(cli/parser.cc PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS "LOWTIDE_VERSION=\"${PROJECT_VERSION}\"")
set_source_files_properties(settings/toml.cc PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(lowtide_tools SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")

add_executable(lowtide main.cc)
lowtide_warnings(lowtide)
target_link_libraries(lowtide PRIVATE lowtide::beam_java)
# A run is mostly small allocations. The libraries leave the allocator to whoever links them.
find_package(mimalloc QUIET)
if(mimalloc_FOUND AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_sources(lowtide PRIVATE allocator.cc)
  target_link_libraries(lowtide PRIVATE mimalloc)
endif()
set_target_properties(lowtide PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
lowtide_link_catalogue("${PROJECT_BINARY_DIR}")

if(LOWTIDE_BENCHMARKS)
  add_subdirectory(bench)
endif()

include(view/page.cmake)
