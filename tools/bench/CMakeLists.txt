find_package(benchmark REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS fiber context)

add_executable(sim_bench sim_bench.cc)
lowtide_warnings(sim_bench)
target_link_libraries(sim_bench PRIVATE lowtide::sim Boost::fiber benchmark::benchmark_main)

add_executable(count-transitions count_transitions.cc)
target_link_libraries(count-transitions PRIVATE lowtide::replay)

add_executable(on-lowtide peers/lowtide.cc)
target_link_libraries(on-lowtide PRIVATE lowtide::sim)

find_library(SIMGRID_LIBRARY simgrid REQUIRED)
add_executable(on-simgrid peers/simgrid.cc)
target_link_libraries(on-simgrid PRIVATE ${SIMGRID_LIBRARY})
