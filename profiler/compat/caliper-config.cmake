# Sonde in Caliper's place. Installed as <prefix>/compat/{lib,share}/cmake/caliper/caliper-config.cmake.
get_filename_component(caliper_INSTALL_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(caliper_LIB_DIR "${caliper_INSTALL_PREFIX}/lib")
set(caliper_INCLUDE_DIR "${caliper_INSTALL_PREFIX}/include")
set(caliper_INCLUDE_DIRS "${caliper_INCLUDE_DIR}")
set(caliper_LIBRARIES caliper)

get_filename_component(_sonde_prefix "${caliper_INSTALL_PREFIX}" DIRECTORY)
include("${_sonde_prefix}/lib/cmake/Sonde/SondeTargets.cmake")
unset(_sonde_prefix)

foreach(_sonde_name caliper caliper-mpi)  # older versions had the MPI part in a library of its own
  if(NOT TARGET ${_sonde_name})
    add_library(${_sonde_name} INTERFACE IMPORTED)
    set_target_properties(${_sonde_name} PROPERTIES
      INTERFACE_LINK_LIBRARIES Sonde::caliper INTERFACE_INCLUDE_DIRECTORIES "${caliper_INCLUDE_DIR}")
  endif()
endforeach()
