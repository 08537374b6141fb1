sonde_miniapp(rsbench USES lookup_common
  SOURCES dataset.cpp options.cpp problem.cpp reference.cpp sorted_poles.cpp openmp.cpp
  CUDA cuda.cu
  KOKKOS kokkos.cpp KOKKOS_USES lookup_kokkos)
set_source_files_properties(openmp.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-fno-math-errno;-fno-trapping-math")
