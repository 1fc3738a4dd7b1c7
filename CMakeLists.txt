cmake_minimum_required(VERSION 3.25)
project(lowtide VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A deterministic simulator for stream pipelines")

option(LOWTIDE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LOWTIDE_BENCHMARKS "Build the benchmarks" OFF)
option(LOWTIDE_PYTHON "Build the Python module" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(cmake/parts.cmake)

add_subdirectory(engine)
add_subdirectory(sim)
add_subdirectory(replay)
add_subdirectory(scenarios)
add_subdirectory(tools)

# The one target that other projects link.
add_library(lowtide_all INTERFACE)
lowtide_name(lowtide_all lowtide)
target_link_libraries(lowtide_all INTERFACE lowtide::tools)

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(cmake/install.cmake)
endif()
if(LOWTIDE_PYTHON)
  add_subdirectory(python)
endif()
if(LOWTIDE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
