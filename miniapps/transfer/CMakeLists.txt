sonde_miniapp(transfer USES miniapp_common
  SOURCES app.cpp copies.cpp experiment.cpp memory.cpp options.cpp peers.cpp ranks.cpp sweep.cpp
  CUDA cuda/backend.cu cuda/pipeline.cu cuda/ring.cpp pipeline.cpp
  KOKKOS kokkos.cpp)
