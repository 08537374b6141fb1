# Turns the page's files into string constants for output/html.cpp.
function(sonde_read_all variable)
  set(all "")
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}")
    file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}" text)
    string(APPEND all "${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

sonde_read_all(markup page.html)
sonde_read_all(style page.css)
sonde_read_all(scripts basics.js grid.js regions.js stacks.js flame.js bottom_up.js source.js devices.js ranks.js
  tracks.js timeline.js counters.js timeline_tools.js main.js)
configure_file("${CMAKE_CURRENT_LIST_DIR}/html_parts.hpp.in" html/html_parts.hpp @ONLY)
set_property(SOURCE output/html.cpp PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/html")
