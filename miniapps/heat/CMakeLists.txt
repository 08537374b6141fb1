sonde_miniapp(heat USES stencil_common
  SOURCES app.cpp diffusion.cpp exact.cpp openmp.cpp openmp_tuned.cpp
  CUDA cuda.cu cuda_tuned.cu cuda_two_step.cu
  KOKKOS kokkos.cpp)
