sonde_internal_library(acoustic_core
  driver.cpp medium.cpp options.cpp problem.cpp propagator.cpp results.cpp survey.cpp
  verify.cpp openmp/backend.cpp openmp/reference.cpp openmp/tuned.cpp)
target_link_libraries(acoustic_core PUBLIC stencil_common)
set_source_files_properties(openmp/tuned.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-Wno-psabi")
if(SONDE_CUDA)
  target_sources(acoustic_core PRIVATE cuda/backend.cu cuda/tuned.cu)
endif()
if(kokkos_space)
  sonde_kokkos_library(acoustic_kokkos kokkos.cpp)
  target_link_libraries(acoustic_kokkos PUBLIC stencil_common)
  target_link_libraries(acoustic_core PRIVATE acoustic_kokkos)
endif()

add_executable(acoustic main.cpp)
target_link_libraries(acoustic PRIVATE acoustic_core)
install(TARGETS acoustic RUNTIME DESTINATION bin)
