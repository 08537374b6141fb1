sonde_internal_library(miniapp_common
  command_line.cpp console.cpp device.cpp errors.cpp memory.cpp profiling.cpp result.cpp)
target_link_libraries(miniapp_common
  PUBLIC Sonde::sonde OpenMP::OpenMP_CXX
  PRIVATE sonde_support CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(miniapp_common PUBLIC SONDE_WITH_CUDA=$<BOOL:${SONDE_CUDA}>)
if(SONDE_CUDA)
  target_sources(miniapp_common PRIVATE cuda/runtime.cpp)
  target_link_libraries(miniapp_common PUBLIC CUDA::cudart_static)
endif()
