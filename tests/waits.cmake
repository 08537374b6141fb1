# Programs with planted waits and their cures, which know nothing of Sonde.
function(sonde_waits_program name)
  sonde_test_program(${name} SOURCES programs/${name}.cpp LIBRARIES OpenMP::OpenMP_CXX ${ARGN})
  target_compile_options(${name} PRIVATE -O1 -g)
  target_compile_definitions(${name} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endfunction()

sonde_waits_program(waits_threads)
if(SONDE_MPI)
  sonde_waits_program(waits_ranks MPI::MPI_C)
  sonde_waits_program(waits_messages MPI::MPI_C)
endif()

# In C, so that a test can quickly build it with Clang too.
sonde_test_program(openmp_joins SOURCES programs/openmp_joins.c LIBRARIES OpenMP::OpenMP_CXX)
target_compile_options(openmp_joins PRIVATE -g "SHELL:${OpenMP_CXX_FLAGS}")
target_compile_definitions(openmp_joins PRIVATE _GNU_SOURCE)
