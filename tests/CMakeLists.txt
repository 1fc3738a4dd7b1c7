find_package(absl REQUIRED)
find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

# One program for each folder of tests, such as engine_cluster_test for tests/engine/cluster.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  string(REPLACE "/" "_" target "${folder}_test")
  if(NOT TARGET ${target})
    add_executable(${target})
    lowtide_warnings(${target})
    target_compile_options(${target} PRIVATE -O0)  # The time goes into compiling them.
    target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
    if(folder MATCHES "^sim")
      target_link_libraries(${target} PRIVATE lowtide::sim absl::any_invocable)
    elseif(folder STREQUAL "engine/real")
      target_link_libraries(${target} PRIVATE lowtide::engine)
    elseif(folder STREQUAL "beam")
      target_link_libraries(${target} PRIVATE lowtide::beam)
    elseif(folder MATCHES "^tools")
      target_link_libraries(${target} PRIVATE lowtide::tools nlohmann_json::nlohmann_json)
    else()
      target_link_libraries(${target} PRIVATE lowtide::scenarios)
    endif()
    target_link_libraries(${target} PRIVATE GTest::gmock_main fmt::fmt)
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  endif()
  target_sources(${target} PRIVATE ${source})
endforeach()

find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
target_link_libraries(engine_cluster_test PRIVATE ${RAPIDCHECK_LIBRARY})

add_executable(soak scenarios/generator/soak_main.cc)
lowtide_warnings(soak)
target_link_libraries(soak PRIVATE lowtide::scenarios fmt::fmt)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_subdirectory(fuzz)
endif()

add_executable(defect_table scenarios/defects/table_main.cc scenarios/defects/study.cc)
lowtide_warnings(defect_table)
target_include_directories(defect_table PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(defect_table PRIVATE lowtide::scenarios fmt::fmt)
file(GLOB defects CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/scenarios/catalogue/defects/*.yaml")
list(FILTER defects EXCLUDE REGEX "endless-timer-loop")  # Each of its verdicts takes 100,000 rounds.
add_test(NAME PlantedDefects.AreFoundBlamedBisectedAndShrunk
         COMMAND defect_table --tries 3 ${defects}
         WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
