sonde_internal_library(lookup_common
  driver.cpp materials.cpp options.cpp reference.cpp report.cpp strategies.cpp
  openmp/plain.cpp openmp/sorted.cpp)
target_link_libraries(lookup_common PUBLIC miniapp_common)
if(SONDE_CUDA)
  target_sources(lookup_common PRIVATE cuda/plain.cu cuda/sorted.cu)
endif()
if(kokkos_space)
  sonde_kokkos_library(lookup_kokkos kokkos/backend.cpp kokkos/plain.cpp kokkos/sorted.cpp)
  target_link_libraries(lookup_kokkos PUBLIC lookup_common)
endif()
