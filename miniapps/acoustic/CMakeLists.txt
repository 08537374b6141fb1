sonde_miniapp(acoustic USES stencil_common
  SOURCES describe.cpp driver.cpp inputs.cpp medium.cpp options.cpp problem.cpp propagator.cpp results.cpp
    survey.cpp variant.cpp verify.cpp wavelet.cpp
    input/cells.cpp input/hdf5_model.cpp input/model_file.cpp input/survey_files.cpp input/table.cpp
    openmp/backend.cpp openmp/reference.cpp openmp/tuned.cpp
  CUDA cuda/backend.cu cuda/flat.cu cuda/march_shapes.cpp cuda/tuned.cu cuda/two_step.cu
  KOKKOS kokkos/backend.cpp kokkos/tuned.cpp)
if(with_segyio)
  target_sources(acoustic_core PRIVATE segy/model.cpp segy/record.cpp)
  target_link_libraries(acoustic_core PRIVATE sonde_segyio)
else()
  target_sources(acoustic_core PRIVATE segy/absent.cpp)
endif()
# Nothing is timed in these, and they take long to optimise.
set_property(SOURCE describe.cpp inputs.cpp options.cpp input/hdf5_model.cpp input/model_file.cpp input/survey_files.cpp input/table.cpp
  segy/model.cpp PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
set_source_files_properties(openmp/tuned.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-Wno-psabi")
