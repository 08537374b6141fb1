# caliper_mod for Makefiles, which look for a compiled module. It suits only the compiler that made it.
# Sets `fortran_archive` to the name of its library, or to nothing without a compiler.
set(fortran_archive "")
find_program(SONDE_FORTRAN_COMPILER NAMES ${CMAKE_Fortran_COMPILER} $ENV{FC} gfortran
  DOC "Compiles Caliper's Fortran module; OFF for none")
if(NOT SONDE_FORTRAN_COMPILER OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(fortran_archive libsonde-caliper-fortran.a)
set(made "${CMAKE_CURRENT_BINARY_DIR}/fortran")
set(names caliper_functions caliper_types caliper_mod)
list(TRANSFORM names REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/include/caliper/fortran/\\0.f90" OUTPUT_VARIABLE sources)
list(TRANSFORM names APPEND .o OUTPUT_VARIABLE objects)
list(TRANSFORM names APPEND .f90 OUTPUT_VARIABLE copies)  # so that no path is compiled into a message
file(MAKE_DIRECTORY "${made}")
add_custom_command(OUTPUT "${made}/${fortran_archive}" DEPENDS ${sources} WORKING_DIRECTORY "${made}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E copy ${sources} .
  COMMAND "${SONDE_FORTRAN_COMPILER}" -O1 -fPIC -c ${copies}
  COMMAND "${CMAKE_AR}" rcs ${fortran_archive} ${objects})
add_custom_target(sonde_caliper_mod DEPENDS "${made}/${fortran_archive}")
add_dependencies(sonde-caliper sonde_caliper_mod)
install(FILES "${made}/${fortran_archive}" DESTINATION compat/lib)
install(DIRECTORY "${made}/" DESTINATION compat/include/caliper/fortran FILES_MATCHING PATTERN *.mod)
