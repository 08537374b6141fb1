# Sonde in Caliper's place. Installed as <prefix>/compat/{lib,share}/cmake/caliper/caliper-config.cmake.
get_filename_component(caliper_INSTALL_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(caliper_LIB_DIR "${caliper_INSTALL_PREFIX}/lib")
set(caliper_INCLUDE_DIR "${caliper_INSTALL_PREFIX}/include")
set(caliper_INCLUDE_DIRS "${caliper_INCLUDE_DIR}")
set(caliper_LIBRARIES caliper)

get_filename_component(_sonde_prefix "${caliper_INSTALL_PREFIX}" DIRECTORY)
include("${_sonde_prefix}/lib/cmake/Sonde/SondeTargets.cmake")
unset(_sonde_prefix)

# A compiled Fortran module suits only the compiler that made it, so the project's own makes caliper_mod.
set(_sonde_libraries Sonde::caliper)
if(CMAKE_Fortran_COMPILER_LOADED)
  if(NOT TARGET sonde_caliper_fortran)
    set(_sonde_modules "${CMAKE_CURRENT_BINARY_DIR}/sonde_caliper_fortran")
    file(MAKE_DIRECTORY "${_sonde_modules}")
    file(GLOB _sonde_sources "${caliper_INCLUDE_DIR}/caliper/fortran/*.f90")
    add_library(sonde_caliper_fortran STATIC EXCLUDE_FROM_ALL ${_sonde_sources})
    set_target_properties(sonde_caliper_fortran PROPERTIES
      Fortran_MODULE_DIRECTORY "${_sonde_modules}" POSITION_INDEPENDENT_CODE ON)
    target_include_directories(sonde_caliper_fortran INTERFACE "${_sonde_modules}")
    target_link_libraries(sonde_caliper_fortran INTERFACE Sonde::caliper)
  endif()
  list(INSERT _sonde_libraries 0 sonde_caliper_fortran)
endif()

foreach(_sonde_name caliper caliper-mpi)  # older versions had the MPI part in a library of its own
  if(NOT TARGET ${_sonde_name})
    add_library(${_sonde_name} INTERFACE IMPORTED)
    set_target_properties(${_sonde_name} PROPERTIES
      INTERFACE_LINK_LIBRARIES "${_sonde_libraries}" INTERFACE_INCLUDE_DIRECTORIES "${caliper_INCLUDE_DIR}")
  endif()
endforeach()
