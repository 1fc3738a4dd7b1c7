# Each part shows only its own folder, as "lowtide/<folder>/...", to the targets that link it. An
# include that goes against the architecture therefore does not compile.

function(lowtide_expose target scope folder)
  set(root "${PROJECT_BINARY_DIR}/include/${target}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${root}/lowtide/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/lowtide/${folder}" SYMBOLIC)
  target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${root}>")
endfunction()

function(lowtide_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ takes a scoped enumerator for a shadow, the sources of a unity build for headers, and
    # `"literal" + string` for an overlapping copy.
    target_compile_options(${target} PRIVATE -Wno-shadow -Wno-subobject-linkage -Wno-restrict)
  endif()
endfunction()

# Lets `lowtide catalogue` work for a binary that is built into this folder.
function(lowtide_link_catalogue folder)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/scenarios/catalogue" "${folder}/catalogue" SYMBOLIC)
endfunction()

# Makes it lowtide::<name>, both in this build and once installed.
function(lowtide_name target name)
  add_library(lowtide::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} INTERFACE cxx_std_20)
endfunction()

# A folder of headers alone.
function(lowtide_header_part name folder)
  add_library(lowtide_${name} INTERFACE)
  lowtide_name(lowtide_${name} ${name})
  lowtide_expose(lowtide_${name} INTERFACE ${folder})
endfunction()

# A library of every source under the current folder, but for paths that match EXCLUDE. FOLDER
# is its path from the root, if that is not its name.
function(lowtide_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "EXCLUDE;FOLDER" "")
  if(NOT part_FOLDER)
    set(part_FOLDER ${name})
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc)
  if(part_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${part_EXCLUDE}")
  endif()
  if(NOT sources)
    file(CONFIGURE OUTPUT empty.cc CONTENT "")
    set(sources "${CMAKE_CURRENT_BINARY_DIR}/empty.cc")
  endif()
  add_library(lowtide_${name} STATIC ${sources})
  lowtide_name(lowtide_${name} ${name})
  lowtide_expose(lowtide_${name} PUBLIC ${part_FOLDER})
  lowtide_warnings(lowtide_${name})
  if(name MATCHES "^(scenarios|tools)$")
    # These are half of the build, and a run spends little time in them.
    target_compile_options(lowtide_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # In a unity build g++ spends its allowance for inlining early, and then calls even accessors.
    target_compile_options(lowtide_${name} PRIVATE --param=inline-unit-growth=300 -fno-plt)
  endif()
endfunction()
