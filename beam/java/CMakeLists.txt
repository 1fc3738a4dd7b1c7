add_subdirectory(native)

find_program(MAVEN_PROGRAM mvn)
find_program(JAVAC_PROGRAM javac HINTS "$ENV{JAVA_HOME}/bin")
set(can_build_jar OFF)
if(MAVEN_PROGRAM AND JAVAC_PROGRAM AND PROJECT_IS_TOP_LEVEL)
  set(can_build_jar ON)
endif()
option(LOWTIDE_JAVA "Build the jar for Java programs; by default, if Maven and a JDK are installed"
       ${can_build_jar})
if(NOT LOWTIDE_JAVA)
  return()
endif()

# The command looks for them beside itself.
set(names lowtide.jar lowtide-agent.jar)
list(TRANSFORM names PREPEND "${CMAKE_CURRENT_BINARY_DIR}/target/" OUTPUT_VARIABLE built)
list(TRANSFORM names PREPEND "${PROJECT_BINARY_DIR}/" OUTPUT_VARIABLE jars)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/main/*)
add_custom_command(
  OUTPUT ${jars} DEPENDS pom.xml ${sources} COMMENT "Building the jars" VERBATIM
  COMMAND "${MAVEN_PROGRAM}" --batch-mode --quiet --file "${CMAKE_CURRENT_SOURCE_DIR}/pom.xml"
          "-Dlowtide.output=${CMAKE_CURRENT_BINARY_DIR}/target" -Dmaven.test.skip package
  COMMAND "${CMAKE_COMMAND}" -E copy ${built} "${PROJECT_BINARY_DIR}")
add_custom_target(lowtide_jar ALL DEPENDS ${jars})

include(GNUInstallDirs)
install(FILES ${jars} DESTINATION "${CMAKE_INSTALL_DATADIR}/lowtide")
install(FILES ${jars} DESTINATION lowtide COMPONENT python EXCLUDE_FROM_ALL)
