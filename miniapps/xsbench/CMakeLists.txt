sonde_internal_library(xsbench_core
  app.cpp data_file.cpp dataset.cpp options.cpp problem.cpp reference.cpp
  openmp/backend.cpp openmp/sweep.cpp)
target_link_libraries(xsbench_core PUBLIC lookup_common)
set_source_files_properties(openmp/sweep.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
if(SONDE_CUDA)
  target_sources(xsbench_core PRIVATE cuda/backend.cu)
endif()
if(kokkos_space)
  sonde_kokkos_library(xsbench_kokkos kokkos.cpp)
  target_link_libraries(xsbench_kokkos PUBLIC lookup_kokkos)
  target_link_libraries(xsbench_core PRIVATE xsbench_kokkos)
endif()

add_executable(XSBench main.cpp)
target_link_libraries(XSBench PRIVATE xsbench_core)
install(TARGETS XSBench RUNTIME DESTINATION bin)
