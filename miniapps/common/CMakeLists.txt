sonde_internal_library(miniapp_common
  command_line.cpp console.cpp device.cpp errors.cpp files.cpp memory.cpp provenance.cpp result.cpp simd.cpp
  startup.cpp hdf5/checksum.cpp hdf5/format.cpp hdf5/shared_file.cpp)
target_link_libraries(miniapp_common
  PUBLIC Sonde::openmp OpenMP::OpenMP_CXX sonde_support
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(miniapp_common
  PUBLIC SONDE_WITH_CUDA=$<BOOL:${SONDE_CUDA}> SONDE_WITH_KOKKOS=$<BOOL:${kokkos_space}>
  PRIVATE SONDE_KOKKOS_SPACE="${kokkos_space}" OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${OpenMP_CXX_FLAGS}" flags)
string(REGEX REPLACE "[\"\\;]" "" flags "${flags}")
if(SONDE_CUDA)
  set(cuda_compiler "${CMAKE_CUDA_COMPILER_ID} ${CMAKE_CUDA_COMPILER_VERSION}")
endif()
set_property(SOURCE provenance.cpp APPEND PROPERTY COMPILE_DEFINITIONS "SONDE_FLAGS=\"${flags}\""
  "SONDE_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"" "SONDE_CUDA_COMPILER=\"${cuda_compiler}\"")
# Nothing is timed in these, and their libraries take long to optimise.
set_property(SOURCE command_line.cpp result.cpp hdf5/format.cpp PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
if(SONDE_CUDA)
  target_sources(miniapp_common PRIVATE cuda/runtime.cpp)
  target_link_libraries(miniapp_common PUBLIC CUDA::cudart_static)
endif()

if(SONDE_MPI)
  target_sources(miniapp_common PRIVATE mpi/ending.cpp mpi/world.cpp)
  target_link_libraries(miniapp_common PUBLIC Sonde::mpi PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
else()
  target_sources(miniapp_common PRIVATE mpi/absent.cpp)
endif()

if(with_hdf5)
  target_sources(miniapp_common PRIVATE hdf5/file.cpp)
  target_link_libraries(miniapp_common PRIVATE HDF5::HDF5)
else()
  target_sources(miniapp_common PRIVATE hdf5/absent.cpp)
endif()
