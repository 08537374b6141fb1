sonde_miniapp(XSBench USES lookup_common
  SOURCES app.cpp data_file.cpp dataset.cpp options.cpp problem.cpp reference.cpp
    openmp/backend.cpp openmp/sweep.cpp
  CUDA cuda/backend.cu
  KOKKOS kokkos/backend.cpp KOKKOS_USES lookup_kokkos)
set_source_files_properties(openmp/sweep.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
