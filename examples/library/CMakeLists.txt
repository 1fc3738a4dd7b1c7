# A project of its own that uses Lowtide: installed, or else built from the git URL in LOWTIDE_URL.
cmake_minimum_required(VERSION 3.25)
project(takings LANGUAGES CXX)

if(LOWTIDE_URL)
  include(FetchContent)
  FetchContent_Declare(lowtide GIT_REPOSITORY "${LOWTIDE_URL}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(lowtide)
else()
  find_package(lowtide 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)

add_executable(takings main.cc)
target_link_libraries(takings PRIVATE lowtide::lowtide)

add_executable(takings_test takings_test.cc)
target_link_libraries(takings_test PRIVATE lowtide::lowtide GTest::gtest_main)
