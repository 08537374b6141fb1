# Sonde in Adiak's place. Installed as <prefix>/compat/{lib,share}/cmake/adiak/adiak-config.cmake.
get_filename_component(_sonde_prefix "${CMAKE_CURRENT_LIST_DIR}/../../../.." REALPATH)
include("${_sonde_prefix}/lib/cmake/Sonde/SondeTargets.cmake")
set(adiak_INCLUDE_DIR "${_sonde_prefix}/compat/include")
set(adiak_INCLUDE_DIRS "${adiak_INCLUDE_DIR}")
set(adiak_LIBRARIES adiak::adiak)
unset(_sonde_prefix)

foreach(_sonde_name adiak::adiak adiak)
  if(NOT TARGET ${_sonde_name})
    add_library(${_sonde_name} INTERFACE IMPORTED)
    set_target_properties(${_sonde_name} PROPERTIES
      INTERFACE_LINK_LIBRARIES Sonde::adiak INTERFACE_INCLUDE_DIRECTORIES "${adiak_INCLUDE_DIR}")
  endif()
endforeach()
