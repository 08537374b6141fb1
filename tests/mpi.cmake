# Programs for the MPI source: its roll call, call sites, joins, and mpi_threads without Sonde, linked with it, and under ThreadSanitizer.
target_sources(unit_tests PRIVATE unit/roll_call_test.cpp)
if(NOT SONDE_MPI)
  return()
endif()
list(APPEND environment "SONDE_TEST_MPICC=${MPI_C_COMPILER}")

sonde_test_program(call_sites SOURCES programs/call_sites.cpp LIBRARIES MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(call_sites PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_options(call_sites PRIVATE -g -O2)

sonde_test_program(mpi_joins SOURCES programs/mpi_joins.cpp LIBRARIES MPI::MPI_C)
target_compile_definitions(mpi_joins PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

function(sonde_mpi_threads name)
  sonde_test_program(${name} SOURCES programs/mpi_threads.cpp LIBRARIES ${ARGN} MPI::MPI_C Threads::Threads)
  target_compile_definitions(${name} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endfunction()
sonde_mpi_threads(mpi_threads)
sonde_mpi_threads(mpi_threads_linked Sonde::mpi)

if(SONDE_SANITIZE OR NOT has_thread)
  return()
endif()
# Instrumented copies of the source's libraries, in a folder of their own.
sonde_mpi_threads(mpi_threads_under_thread)
foreach(part entries wrappers)
  sonde_sources_of(sources sonde-mpi-${part} "^mpi/")
  set(copy mpi_${part}_under_thread)
  add_library(${copy} MODULE ${sources})
  target_include_directories(${copy} PRIVATE ../profiler)
  target_link_libraries(${copy} PRIVATE sonde_options sonde sonde_symbols ${CMAKE_DL_LIBS})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  set_target_properties(${copy} PROPERTIES OUTPUT_NAME sonde-mpi-${part} CXX_VISIBILITY_PRESET hidden SONDE_OWN ON
    EXPORT_COMPILE_COMMANDS OFF INTERPROCEDURAL_OPTIMIZATION OFF
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/../thread"
    LIBRARY_OUTPUT_DIRECTORY_${config} "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/../thread")
  add_dependencies(mpi_threads_under_thread ${copy})
endforeach()
target_link_libraries(mpi_wrappers_under_thread PRIVATE MPI::MPI_C)
target_compile_definitions(mpi_wrappers_under_thread PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
foreach(target mpi_threads_under_thread mpi_entries_under_thread mpi_wrappers_under_thread)
  target_compile_options(${target} PRIVATE -O0 -fsanitize=thread)
  target_link_options(${target} PRIVATE -fsanitize=thread)
endforeach()
