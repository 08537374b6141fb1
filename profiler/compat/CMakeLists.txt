# Caliper's and Adiak's interfaces. Whatever bears their names is installed under compat/ alone, so
# that it never shadows the real ones by accident.
set(caliper_major 2)
set(caliper_minor 14)
set(caliper_version ${caliper_major}.${caliper_minor}.0)
set(adiak_version 0.5.0)

set(CALIPER_HAVE_MPI ${SONDE_MPI})
set(CALIPER_HAVE_CUPTI ${SONDE_CUDA})
configure_file(caliper-config.h.in include/caliper/caliper-config.h @ONLY)

sonde_library(sonde-caliper SHARED SOURCES attributes.cpp control.cpp region_profile.cpp LIBRARIES sonde_reports EXPORTS cali_*)
sonde_library(sonde-adiak SHARED SOURCES adiak_facts.cpp adiak_store.cpp adiak_type_names.cpp adiak_values.cpp LIBRARIES sonde_symbols EXPORTS adiak_*)
# Of these, only attributes.cpp runs in each region.
set_property(SOURCE adiak_facts.cpp adiak_store.cpp adiak_type_names.cpp adiak_values.cpp control.cpp region_profile.cpp
  PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
foreach(target sonde-caliper sonde-adiak)
  target_link_libraries(${target} PUBLIC sonde)
  target_include_directories(${target} PUBLIC $<INSTALL_INTERFACE:compat/include>
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include;${CMAKE_CURRENT_BINARY_DIR}/include>")
endforeach()
# The macros do not call it, but it is what warns of the CALI_ variables that have no effect.
sonde_always_link(sonde-caliper)

include(fortran.cmake)

set(caliper_libraries sonde-caliper sonde)
set(adiak_libraries sonde-adiak sonde)
if(SONDE_MPI)  # reports are then merged over ranks, as Caliper's are
  # Also as its own dependency: a Fortran program calls none of MPI's C names, so a linker drops it.
  target_link_libraries(sonde-caliper PUBLIC sonde-mpi)
  list(PREPEND caliper_libraries sonde-mpi)
  sonde_mpi_module(sonde-adiak-mpi SOURCES adiak_job.cpp)
endif()

set(tree "${CMAKE_CURRENT_BINARY_DIR}/tree")
file(REMOVE_RECURSE "${tree}")
file(MAKE_DIRECTORY "${tree}/include" "${tree}/lib")
file(CREATE_LINK ../../include/sonde "${tree}/include/sonde" SYMBOLIC)
file(CREATE_LINK lib "${tree}/lib64" SYMBOLIC)

foreach(package caliper adiak)
  foreach(folder lib share)  # each is documented for <package>_DIR
    set(config "${tree}/${folder}/cmake/${package}/${package}-config")
    configure_file(${package}-config.cmake "${config}.cmake" COPYONLY)
    write_basic_package_version_file("${config}-version.cmake"
      VERSION ${${package}_version} COMPATIBILITY AnyNewerVersion)
  endforeach()
  sonde_pkg_config("${tree}/lib/pkgconfig/${package}.pc" ../../.. compat/include
    ${${package}_version} ${${package}_libraries})

  # For a Makefile that says -lcaliper: a linker script, and beside it the libraries that it names.
  set(files "")
  if(package STREQUAL caliper AND fortran_archive)
    set(files " ${fortran_archive}")
  endif()
  foreach(library IN LISTS ${package}_libraries)
    file(CREATE_LINK ../../lib/lib${library}.so.0 "${tree}/lib/lib${library}.so.0" SYMBOLIC)
    string(APPEND files " lib${library}.so.0")
  endforeach()
  file(WRITE "${tree}/lib/lib${package}.so" "/* GNU ld script */\nINPUT(${files} )\n")
endforeach()
if(SONDE_MPI)  # libsonde-mpi looks for it beside the name that it was linked by
  file(CREATE_LINK ../../lib/libsonde-mpi-entries.so.0 "${tree}/lib/libsonde-mpi-entries.so.0" SYMBOLIC)
endif()
file(CREATE_LINK libcaliper.so "${tree}/lib/libcaliper-mpi.so" SYMBOLIC)  # older versions had it

install(DIRECTORY "${tree}/" include "${CMAKE_CURRENT_BINARY_DIR}/include" DESTINATION compat)
