find_package(Boost 1.74 REQUIRED COMPONENTS fiber context)

lowtide_part(sim)
target_link_libraries(lowtide_sim PUBLIC lowtide::seam PRIVATE Boost::fiber Boost::context)
