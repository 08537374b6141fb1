# The tests of what other projects see. The folders here are such projects, built by the tests.
sonde_test_program(caliper_guest SOURCES caliper_guest.cpp
  LIBRARIES Sonde::caliper Sonde::adiak Threads::Threads)
set_target_properties(caliper_guest PROPERTIES CXX_STANDARD 11)

sonde_test_program(figures_guest SOURCES figures_guest.cpp LIBRARIES Sonde::caliper Sonde::adiak Threads::Threads)
set_target_properties(figures_guest PROPERTIES CXX_STANDARD 11)
target_compile_options(figures_guest PRIVATE -O0)  # so that a reference to a constant is not optimised away
if(SONDE_MPI)
  sonde_test_program(halo_guest SOURCES halo_guest.c LIBRARIES Sonde::caliper MPI::MPI_C)
endif()

sonde_test_program(caliper_c_guest SOURCES caliper_user/guest.c LIBRARIES Sonde::caliper Sonde::adiak)
set_target_properties(caliper_c_guest PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

# The other sources of those projects, for the sake of warnings and clang-tidy.
add_library(package_guests OBJECT consumer/openmp_guest.c)
target_link_libraries(package_guests PRIVATE sonde_options Sonde::caliper)
target_compile_options(package_guests PRIVATE ${OpenMP_CXX_FLAGS})
if(SONDE_MPI)
  target_sources(package_guests PRIVATE caliper_user/mpi_guest.c consumer/mpi_guest.c)
  target_link_libraries(package_guests PRIVATE MPI::MPI_C)
endif()

list(APPEND environment "SONDE_TEST_BUILD=${PROJECT_BINARY_DIR}" "SONDE_TEST_CMAKE=${CMAKE_COMMAND}"
  "SONDE_TEST_FORTRAN=${SONDE_FORTRAN_COMPILER}" "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
# Python would otherwise set LC_CTYPE, which makes ccache miss everything that this build compiled.
list(APPEND environment PYTHONCOERCECLOCALE=0)

sonde_system_tests(test_caliper Caliper cpu)
sonde_system_tests(test_caliper_options CaliperOptions cpu)
sonde_system_tests(test_figures Figures cpu)
sonde_system_tests(test_package Package cpu)
sonde_system_tests(test_package_mpi PackageMpi mpi)
sonde_system_tests(test_package_gpu PackageGpu gpu ${shares_gpu})
sonde_system_tests(test_bindings Bindings cpu)
sonde_system_tests(test_completion Completion cpu)
sonde_system_tests(test_check_installed CheckInstalled cpu)
