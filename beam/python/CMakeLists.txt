find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
nanobind_add_module(_native NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
lowtide_warnings(_native)
target_link_libraries(_native PRIVATE lowtide::beam_java fmt::fmt)

install(TARGETS _native LIBRARY DESTINATION lowtide COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/scenarios/catalogue" DESTINATION lowtide COMPONENT python EXCLUDE_FROM_ALL)
if(SKBUILD AND LOWTIDE_JAVA)
  add_dependencies(_native lowtide_jar)
endif()

if(NOT SKBUILD)
  # <build>/python becomes a folder to put on PYTHONPATH: it holds the module, and a package that
  # finds all else in the source tree.
  set(package "${CMAKE_CURRENT_BINARY_DIR}/lowtide")
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
  file(CONFIGURE OUTPUT "${package}/__init__.py" @ONLY CONTENT [[
__path__.append("@CMAKE_CURRENT_SOURCE_DIR@/lowtide")
with open(f"{__path__[-1]}/__init__.py", encoding="utf-8") as _source:
    exec(compile(_source.read(), _source.name, "exec"))
]])
  lowtide_link_catalogue("${package}")
  file(CREATE_LINK "${PROJECT_BINARY_DIR}/lowtide.jar" "${package}/lowtide.jar" SYMBOLIC)
endif()
