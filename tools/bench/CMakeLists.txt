find_package(benchmark REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS fiber context)

add_executable(sim_bench sim_bench.cc)
lowtide_warnings(sim_bench)
target_link_libraries(sim_bench PRIVATE lowtide::sim Boost::fiber benchmark::benchmark_main)
