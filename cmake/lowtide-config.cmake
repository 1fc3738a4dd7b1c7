# What find_package(lowtide) reads. The libraries are static, so their users link what they use.
include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(Boost 1.74 COMPONENTS fiber context)
find_dependency(cereal)
find_dependency(CLI11)
find_dependency(fmt)
find_dependency(nlohmann_json)
find_dependency(SQLite3)
find_dependency(Threads)
find_dependency(yaml-cpp)

include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")
