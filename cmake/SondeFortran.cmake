# Defines Sonde::fortran in a project that has enabled Fortran. A compiled module suits only the
# compiler that made it, so the project's own compiles the source.
function(sonde_add_fortran_module source)
  if(TARGET sonde_fortran OR NOT CMAKE_Fortran_COMPILER_LOADED)
    return()
  endif()
  set(modules "${CMAKE_CURRENT_BINARY_DIR}/sonde_fortran")
  file(MAKE_DIRECTORY "${modules}")
  add_library(sonde_fortran STATIC EXCLUDE_FROM_ALL "${source}")
  set_target_properties(sonde_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY "${modules}" POSITION_INDEPENDENT_CODE ON)
  target_include_directories(sonde_fortran INTERFACE "${modules}")
  target_link_libraries(sonde_fortran PUBLIC Sonde::sonde)
  add_library(Sonde::fortran ALIAS sonde_fortran)
endfunction()
