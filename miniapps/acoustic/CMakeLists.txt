sonde_miniapp(acoustic USES stencil_common
  SOURCES driver.cpp medium.cpp options.cpp problem.cpp propagator.cpp results.cpp survey.cpp verify.cpp
    openmp/backend.cpp openmp/reference.cpp openmp/tuned.cpp
  CUDA cuda/backend.cu cuda/tuned.cu
  KOKKOS kokkos.cpp)
set_source_files_properties(openmp/tuned.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-Wno-psabi")
