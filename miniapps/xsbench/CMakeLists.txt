sonde_internal_library(xsbench_core
  app.cpp dataset.cpp driver.cpp options.cpp problem.cpp reference.cpp strategies.cpp
  openmp/backend.cpp openmp/sweep.cpp openmp/tuned.cpp)
target_link_libraries(xsbench_core PUBLIC miniapp_common)
set_source_files_properties(openmp/sweep.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
if(SONDE_CUDA)
  target_sources(xsbench_core PRIVATE cuda/backend.cpp cuda/phases.cu cuda/tuned.cu)
endif()

add_executable(XSBench main.cpp)
target_link_libraries(XSBench PRIVATE xsbench_core)
install(TARGETS XSBench RUNTIME DESTINATION bin)
