# A project of its own that uses the installed simulator, and nothing of the dataflow engine.
cmake_minimum_required(VERSION 3.25)
project(lock_service LANGUAGES CXX)

find_package(lowtide 0.1 REQUIRED)

add_executable(lock_service main.cc)
target_link_libraries(lock_service PRIVATE lowtide::sim)
