# libFuzzer targets. They need clang, and are built only when asked for by name.
#
# Each compiles the code under test again, with the sanitizers, and links the rest as it is.
function(lowtide_fuzzer name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cc ${sources})
  set(checks -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(${name} PRIVATE ${checks} -O1)
  # A unity build of a library brings that code along a second time. The first copy wins.
  target_link_options(${name} PRIVATE ${checks} LINKER:--allow-multiple-definition)
  target_link_libraries(${name} PRIVATE lowtide::scenarios fmt::fmt)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_source_files_properties(${name}.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

lowtide_fuzzer(scenario_fuzz
  "${PROJECT_SOURCE_DIR}/scenarios/yaml/*.cc" "${PROJECT_SOURCE_DIR}/scenarios/transforms/*.cc")
lowtide_fuzzer(codec_fuzz
  "${PROJECT_SOURCE_DIR}/engine/model/codec.cc" "${PROJECT_SOURCE_DIR}/engine/cluster/work.cc")
lowtide_fuzzer(recording_fuzz "${PROJECT_SOURCE_DIR}/replay/format/*.cc"
  "${PROJECT_SOURCE_DIR}/replay/state/*.cc" "${PROJECT_SOURCE_DIR}/replay/text/*.cc")
target_include_directories(recording_fuzz PRIVATE "${PROJECT_SOURCE_DIR}/tests")
