# Builds the timeline page, with the Chart.js that is installed here, and the sweep's page into the
# program.
find_file(LOWTIDE_CHART_JS NAMES chart.min.js chart.umd.js
  PATHS /usr/share/javascript/chart.js REQUIRED
  DOC "The browser build of Chart.js, as in Debian's libjs-chart.js")

block(SCOPE_FOR VARIABLES)
  function(read_part variable)
    foreach(path IN LISTS ARGN)
      cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
      file(READ "${path}" text)
      string(APPEND all "${text}\n")
    endforeach()
    set(${variable} "${all}" PARENT_SCOPE)
  endfunction()

  read_part(library "${LOWTIDE_CHART_JS}")
  read_part(theme page/theme.css)
  read_part(style page/theme.css page/style.css)
  read_part(script page/dom.js page/fold.js page/graph.js page/chart.js page/panels.js page/main.js)
  read_part(page page/index.html)
  string(CONFIGURE "${page}" page @ONLY)
  read_part(report page/report.html)
  string(CONFIGURE "${report}" report @ONLY)
  configure_file(view/page_template.cc.in page_template.cc @ONLY)
endblock()
target_sources(lowtide_tools PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page_template.cc")
