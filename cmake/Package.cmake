# What lets other projects find an installed Sonde. Every path in it is relative, so the tree can move.
include(CMakePackageConfigHelpers)

# `up` leads from the file's directory to the prefix.
function(sonde_pkg_config file up include version)
  cmake_path(GET file STEM name)
  set(flags "")
  foreach(library IN LISTS ARGN)
    if(library MATCHES "mpi|openmp|caliper")  # as sonde_always_link does
      string(APPEND flags " -Wl,--push-state,--no-as-needed,\${libdir}/lib${library}.so,--pop-state")
    else()
      string(APPEND flags " -l${library}")
    endif()
  endforeach()
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/sonde.pc.in" "${file}" @ONLY)
endfunction()

set(package "${PROJECT_BINARY_DIR}/package")
set(interposers openmp)
if(SONDE_MPI)
  list(APPEND interposers mpi)
endif()

sonde_pkg_config("${package}/sonde.pc" ../.. include ${PROJECT_VERSION} sonde)
install(FILES "${package}/sonde.pc" DESTINATION lib/pkgconfig)
foreach(name IN LISTS interposers)
  sonde_pkg_config("${package}/sonde-${name}.pc" ../.. include ${PROJECT_VERSION} sonde-${name} sonde)
  install(FILES "${package}/sonde-${name}.pc" DESTINATION lib/pkgconfig)
endforeach()

configure_file(cmake/SondeConfig.cmake.in "${package}/SondeConfig.cmake" @ONLY)
write_basic_package_version_file("${package}/SondeConfigVersion.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${package}/SondeConfig.cmake" "${package}/SondeConfigVersion.cmake"
  cmake/SondeFortran.cmake DESTINATION lib/cmake/Sonde)
install(EXPORT SondeTargets NAMESPACE Sonde:: DESTINATION lib/cmake/Sonde)

install(FILES LICENSE DESTINATION share/doc/sonde)
if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md DESTINATION share/doc/sonde)
  install(DIRECTORY docs DESTINATION share/doc/sonde)
endif()
