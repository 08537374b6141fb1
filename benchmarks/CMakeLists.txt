# Run by scripts/benchmark.py, never by the tests.
add_executable(region_pair region_pair.cpp)
target_link_libraries(region_pair PRIVATE sonde_options Sonde::sonde)
if(SONDE_CUDA)
  add_executable(launch_cost launch_cost.cu)
  target_link_libraries(launch_cost PRIVATE miniapp_common sonde_cupti)
  add_executable(copy_bandwidth copy_bandwidth.cu)
  target_link_libraries(copy_bandwidth PRIVATE miniapp_common)
endif()
