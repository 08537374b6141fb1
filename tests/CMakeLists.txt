include(GoogleTest)

function(sonde_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE sonde_options ${arg_LIBRARIES})
endfunction()

sonde_test_program(unit_tests
  SOURCES unit/attribution_test.cpp unit/config_test.cpp unit/job_test.cpp unit/lookup_test.cpp
    unit/miniapp_test.cpp unit/report_test.cpp unit/rsbench_test.cpp unit/stencil_test.cpp
    unit/support_test.cpp unit/transfer_test.cpp unit/xsbench_test.cpp
  LIBRARIES sonde_reports sonde_cuda_attribution acoustic_core rsbench_core transfer_core xsbench_core
    GTest::gmock_main)
target_compile_definitions(unit_tests PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
target_compile_options(unit_tests PRIVATE -O1 -Wno-missing-field-initializers)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)

sonde_test_program(host_guest SOURCES programs/host_guest.cpp LIBRARIES Sonde::sonde OpenMP::OpenMP_CXX)
sonde_test_program(faulty_xsbench SOURCES programs/faulty_xsbench.cpp LIBRARIES xsbench_core)
sonde_test_program(faulty_heat SOURCES programs/faulty_heat.cpp LIBRARIES heat_core)
sonde_test_program(faulty_transfer SOURCES programs/faulty_transfer.cpp LIBRARIES transfer_core)
sonde_test_program(c_guest SOURCES programs/c_guest.c LIBRARIES Sonde::sonde)
set_target_properties(c_guest PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
sonde_test_program(disabled_guest SOURCES programs/disabled_guest.cpp)
target_include_directories(disabled_guest PRIVATE ../profiler/include)
target_compile_definitions(disabled_guest PRIVATE SONDE_DISABLE)
set_target_properties(disabled_guest PROPERTIES CXX_STANDARD 11)

# A program that knows nothing of Sonde, and a library that it loads late.
sonde_test_program(plain_guest SOURCES programs/plain_guest.cpp LIBRARIES OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
add_library(plain_plugin MODULE programs/plain_plugin.cpp)
target_link_libraries(plain_plugin PRIVATE sonde_options OpenMP::OpenMP_CXX)

sonde_test_program(faults_host SOURCES programs/faults_host.cpp LIBRARIES Sonde::openmp OpenMP::OpenMP_CXX)

if(SONDE_MPI)
  target_link_libraries(faults_host PRIVATE Sonde::mpi MPI::MPI_C)
  target_compile_definitions(faults_host PRIVATE WITH_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  sonde_test_program(mpi_guest SOURCES programs/mpi_guest.cpp programs/mpi_calls.cpp
    LIBRARIES Sonde::mpi MPI::MPI_C Threads::Threads)
  target_compile_definitions(mpi_guest PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()

if(SONDE_CUDA)
  sonde_test_program(plain_gpu_guest SOURCES programs/plain_gpu_guest.cu LIBRARIES ${CMAKE_DL_LIBS})
  sonde_test_program(faults_gpu SOURCES programs/faults_gpu.cu LIBRARIES Sonde::sonde)
  sonde_test_program(gpu_guest SOURCES programs/gpu_guest.cu LIBRARIES miniapp_common sonde_cupti)
  sonde_test_program(gpu_tests SOURCES unit/lookup_gpu_test.cpp
    LIBRARIES rsbench_core xsbench_core GTest::gmock_main)
  target_compile_options(gpu_tests PRIVATE -Wno-missing-field-initializers)
  gtest_discover_tests(gpu_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
endif()

set(environment "SONDE_TEST_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "SONDE_TEST_HDF5=${with_hdf5}"
  "SONDE_TEST_OTF2=${with_otf2}")
if(SONDE_MPI)
  string(JOIN " " mpiexec ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
  list(APPEND environment "SONDE_TEST_MPIEXEC=${mpiexec}")
endif()

# Each Python test method is a CTest test, so that each skip shows.
function(sonde_system_tests module class label)
  set(file "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/system/${module}.py")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(STRINGS "${file}" definitions REGEX "^    def test_")
  foreach(definition IN LISTS definitions)
    string(REGEX MATCH "test_([a-z0-9_]+)" method "${definition}")
    set(name ${class}.${CMAKE_MATCH_1})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module}.${class}.${method}
      WORKING_DIRECTORY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/system")
    set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 900
      SKIP_REGULAR_EXPRESSION "OK \\(skipped=[0-9]+\\)" ENVIRONMENT "${environment}" ${ARGN})
  endforeach()
endfunction()

add_subdirectory(package)
sonde_system_tests(test_regions Regions cpu)
sonde_system_tests(test_outputs Outputs cpu)
sonde_system_tests(test_files Files cpu)
sonde_system_tests(test_advice Advice cpu)
sonde_system_tests(test_advice_perf AdvicePerf perf RUN_SERIAL ON)
sonde_system_tests(test_advice_gpu AdviceGpu gpu RUN_SERIAL ON)
sonde_system_tests(test_roofline Roofline cpu)
sonde_system_tests(test_roofline_gpu RooflineGpu gpu RUN_SERIAL ON)
sonde_system_tests(test_diff Diff cpu)
sonde_system_tests(test_html Html cpu)
sonde_system_tests(test_measures Measures cpu)
sonde_system_tests(test_run Run cpu)
sonde_system_tests(test_openmp Openmp cpu)
sonde_system_tests(test_sampler Sampler cpu)
sonde_system_tests(test_trace Trace cpu)
sonde_system_tests(test_job_mpi JobMpi mpi)
sonde_system_tests(test_calls_mpi CallsMpi mpi)
sonde_system_tests(test_tool_kokkos ToolKokkos kokkos)
sonde_system_tests(test_run_gpu RunGpu gpu RESOURCE_LOCK gpu)
sonde_system_tests(test_xsbench Xsbench cpu)
sonde_system_tests(test_xsbench_data XsbenchData cpu)
sonde_system_tests(test_rsbench Rsbench cpu)
sonde_system_tests(test_lookup_mpi LookupMpi mpi)
sonde_system_tests(test_lookup_kokkos LookupKokkos kokkos)
sonde_system_tests(test_rsbench_gpu RsbenchGpu gpu RESOURCE_LOCK gpu)
sonde_system_tests(test_transfer Transfer cpu)
sonde_system_tests(test_transfer_gpu TransferGpu gpu RESOURCE_LOCK gpu)
sonde_system_tests(test_acoustic Acoustic cpu)
sonde_system_tests(test_heat Heat cpu)
sonde_system_tests(test_stencil_files StencilFiles cpu)
sonde_system_tests(test_stencil_mpi StencilMpi mpi)
sonde_system_tests(test_stencil_kokkos StencilKokkos kokkos)
sonde_system_tests(test_stencil_gpu StencilGpu gpu RESOURCE_LOCK gpu)
sonde_system_tests(test_setup Setup cpu)
sonde_system_tests(test_xsbench_gpu XsbenchGpu gpu RESOURCE_LOCK gpu)
sonde_system_tests(test_cuda_source_gpu CudaSourceGpu gpu RESOURCE_LOCK gpu)
