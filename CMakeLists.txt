cmake_minimum_required(VERSION 3.25)
project(Sonde VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "HPC miniapps that share one profiler")

option(SONDE_CUDA "Build the CUDA backends and the profiler's CUDA source" OFF)
option(SONDE_MPI "Let the miniapps run over MPI, and build the profiler's MPI source" OFF)
option(SONDE_KOKKOS "Build the Kokkos backends, if Kokkos is found" ON)
option(SONDE_HDF5 "Read and write HDF5 files, if the library is found" ON)
option(SONDE_OTF2 "Write OTF2 traces, if the library is found" ON)
option(SONDE_TESTS "Build the tests and benchmarks" OFF)
option(SONDE_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(support)
add_subdirectory(profiler)
add_subdirectory(miniapps)
if(SONDE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
