sonde_internal_library(stencil_common
  checkpoint.cpp domain.cpp fields.cpp halo.cpp halo_plan.cpp options.cpp output.cpp report.cpp
  simulation.cpp time_loop.cpp xdmf.cpp)
target_link_libraries(stencil_common PUBLIC miniapp_common)
if(SONDE_CUDA)
  target_sources(stencil_common PRIVATE cuda/fields.cu cuda/launcher.cpp cuda/tensor.cpp)
endif()
