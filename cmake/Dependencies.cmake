# Finds what the build needs, and writes three files for scripts/build.sh: missing.txt and wanted.txt,
# with the names (from configs/packages.txt) of what it cannot and can do without, and summary.txt.
set(missing "")
set(wanted "")
set(summary "")

macro(sonde_require name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing ${name})
  endif()
endmacro()

sonde_require(Threads)
sonde_require(OpenMP COMPONENTS CXX)
sonde_require(fmt 9)
sonde_require(nlohmann_json 3.9)
sonde_require(ZLIB)
sonde_require(CLI11 2.1)
if(SONDE_MPI)
  sonde_require(MPI 3 COMPONENTS C)
endif()
if(SONDE_TESTS)
  sonde_require(GTest CONFIG)
  sonde_require(Python3 3.9 COMPONENTS Interpreter)
endif()

list(JOIN missing "\n" missing_lines)
file(WRITE "${PROJECT_BINARY_DIR}/missing.txt" "${missing_lines}")
if(missing)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR "Not found: ${missing}. configs/packages.txt names the packages.")
endif()
string(APPEND summary "  OpenMP  on   ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\n")

if(SONDE_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  # Not CUDA::cupti, which older CMake versions miss in some layouts of the toolkit.
  set(cupti_hints "${CUDAToolkit_BIN_DIR}/../extras/CUPTI" "${CUDAToolkit_BIN_DIR}/..")
  find_path(SONDE_CUPTI_INCLUDE_DIR cupti.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cupti_hints} PATH_SUFFIXES include REQUIRED)
  find_library(SONDE_CUPTI_LIBRARY cupti
    HINTS ${CUDAToolkit_LIBRARY_DIR} ${cupti_hints} PATH_SUFFIXES lib64 lib REQUIRED)
  add_library(sonde_cupti INTERFACE)
  target_include_directories(sonde_cupti SYSTEM INTERFACE
    ${SONDE_CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(sonde_cupti INTERFACE ${SONDE_CUPTI_LIBRARY})
  list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
  string(APPEND summary "  CUDA    on   ${CUDAToolkit_VERSION} with CUPTI, for ${architectures}\n")
else()
  string(APPEND summary "  CUDA    off  not in this configuration; '. setup-env.sh cuda' has it\n")
endif()

if(SONDE_MPI)
  string(APPEND summary "  MPI     on   standard ${MPI_C_VERSION}, started by ${MPIEXEC_EXECUTABLE}\n")
elseif(SONDE_CUDA)
  string(APPEND summary "  MPI     off  not in this configuration; '. setup-env.sh cuda-mpi' has it\n")
else()
  string(APPEND summary "  MPI     off  not in this configuration; '. setup-env.sh mpi' has it\n")
endif()

include(cmake/Hdf5.cmake)
include(cmake/Kokkos.cmake)
include(cmake/Otf2.cmake)

list(JOIN wanted "\n" wanted_lines)
file(WRITE "${PROJECT_BINARY_DIR}/wanted.txt" "${wanted_lines}")
file(WRITE "${PROJECT_BINARY_DIR}/summary.txt" "${summary}")
