# A library that programs link in front of a runtime. The linker must keep it even if it sees no use
# for it, as when only other libraries call the runtime.
function(sonde_interposer name)
  sonde_library(sonde-${name} SHARED ${ARGN})
  target_link_libraries(sonde-${name} PUBLIC sonde PRIVATE sonde_symbols)
  sonde_always_link(sonde-${name})
endfunction()

sonde_interposer(openmp SOURCES openmp/gomp.cpp openmp/locks.cpp openmp/ompt.cpp LIBRARIES sonde_support EXPORTS GOMP_* ompt_start_tool)

sonde_library(sonde-kokkos MODULE SOURCES kokkos/tool.cpp LIBRARIES sonde EXPORTS kokkosp_*)

# The two sources that walk stacks share one library, and so resolve each address once.
set_property(SOURCE ../symbols/source_lines.cpp PROPERTY COMPILE_DEFINITIONS ${backtrace_definitions})
sonde_library(sonde-sampler MODULE
  SOURCES sampler/interposed.cpp sampler/sampler.cpp stacks/call_sites.cpp stacks/functions.cpp ../symbols/source_lines.cpp
  LIBRARIES sonde sonde_model sonde_support sonde_symbols sonde_backtrace EXPORTS pthread_create sigaltstack dlclose)
target_link_options(sonde-sampler PRIVATE "LINKER:-z,now") # the signal handler must bind nothing

if(SONDE_MPI)
  sonde_library(sonde-mpi-entries SHARED SOURCES mpi/entry.cpp mpi/takeover.cpp mpi/trampoline.cpp
    LIBRARIES sonde sonde_symbols EXPORTS __gmon_start__)
  sonde_interposer(mpi SOURCES mpi/exports.cpp LIBRARIES sonde-mpi-entries EXPORTS MPI_*)
  # Link-time optimisation does not see the symbols that assembly defines.
  set_property(SOURCE mpi/entry.cpp mpi/exports.cpp mpi/trampoline.cpp PROPERTY COMPILE_OPTIONS -fno-lto)
  sonde_mpi_module(sonde-mpi-wrappers SOURCES mpi/wrappers.cpp LIBRARIES sonde)
  add_dependencies(sonde-mpi-entries sonde-mpi-wrappers)
endif()

if(SONDE_CUDA)
  sonde_library(sonde-cuda MODULE
    SOURCES cuda/activity.cpp cuda/calls.cpp cuda/pc_sampler.cpp cuda/pm_sampler.cpp cuda/range_profiler.cpp
      cuda/samplers.cpp cuda/source.cpp
    LIBRARIES sonde sonde_model sonde_support sonde_symbols EXPORTS InitializeInjection)
  # It looks CUPTI's functions up, so the linker sees no use for the library.
  target_include_directories(sonde-cuda SYSTEM PRIVATE $<TARGET_PROPERTY:sonde_cupti,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(sonde-cuda PRIVATE -Wl,--push-state,--no-as-needed ${SONDE_CUPTI_LIBRARY} -Wl,--pop-state)
  set_property(SOURCE cuda/pc_sampler.cpp cuda/pm_sampler.cpp cuda/range_profiler.cpp cuda/samplers.cpp
    PROPERTY COMPILE_OPTIONS -Wno-missing-field-initializers)
  sonde_library(sonde-nvtx MODULE SOURCES nvtx/forward.cpp nvtx/ranges.cpp LIBRARIES sonde EXPORTS InitializeInjection*)
  target_include_directories(sonde-nvtx SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
