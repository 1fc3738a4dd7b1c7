# The installed package: the command, the libraries, their public headers and the catalogue.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# These, and all that they include, are the C++ interface. Every other header is internal.
set(pending
  engine/events/errors.h
  engine/windowing/group_by_key.h
  replay/format/bytes.h
  replay/format/reader.h
  replay/format/writer.h
  replay/process/run_channel.h
  replay/text/names.h
  scenarios/builder/pipeline.h
  scenarios/driver/pause.h
  scenarios/feeds/feed_file.h
  scenarios/sources/kafka_reader.h
  scenarios/sources/pubsub_reader.h
  scenarios/sources/service_call.h
  scenarios/yaml/duration.h
  sim/internal_error.h
  sim/random.h
  sim/services/bigquery.h
  sim/services/buckets.h
  sim/services/kafka.h
  sim/services/pubsub.h
  sim/world.h
  tools/cli/command_line.h
  tools/library/gtest.h
  tools/library/programs.h
  tools/library/run_of_seed.h)
set(installed "")
while(pending)
  list(POP_FRONT pending header)
  if(NOT header IN_LIST installed)
    list(APPEND installed ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/lowtide/${folder}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(STRINGS ${header} includes REGEX "^#include \"lowtide/")
    list(TRANSFORM includes REPLACE "^#include \"lowtide/([^\"]+)\".*" "\\1")
    list(APPEND pending ${includes})
  endif()
endwhile()
install(DIRECTORY "${PROJECT_BINARY_DIR}/include/moved/" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

foreach(part seam events engine sim replay scenarios tools all)
  install(TARGETS lowtide_${part} EXPORT lowtide INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endforeach()
install(TARGETS lowtide)
install(DIRECTORY scenarios/catalogue DESTINATION "${CMAKE_INSTALL_DATADIR}/lowtide")
install(DIRECTORY docs/ DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/lowtide")
install(EXPORT lowtide NAMESPACE lowtide:: FILE targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(lowtide-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/lowtide-config.cmake "${PROJECT_BINARY_DIR}/lowtide-config-version.cmake"
        DESTINATION "${package_folder}")

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "lowtide-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
include(CPack)
