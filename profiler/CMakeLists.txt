# The parts that hold no process state, which unit tests link directly.
sonde_internal_library(sonde_reports
  analysis/filter.cpp analysis/tree.cpp
  config/catalog.cpp config/configuration.cpp config/grammar.cpp config/values.cpp
  output/columns.cpp output/json_split.cpp output/kernel_name.cpp output/notes.cpp
  output/sonde_profile.cpp output/table.cpp output/text_report.cpp)
target_include_directories(sonde_reports PUBLIC .)
target_link_libraries(sonde_reports PUBLIC sonde_support PRIVATE nlohmann_json::nlohmann_json)

sonde_internal_library(sonde_cuda_attribution
  sources/cuda/api_call.cpp sources/cuda/attribution.cpp sources/cuda/launch_table.cpp)
target_include_directories(sonde_cuda_attribution PUBLIC .)

# Exports the API alone, and is never unloaded: threads and CUPTI call into it until the end.
function(sonde_shared_library target)
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  target_link_libraries(${target} PRIVATE sonde_options Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports},-z,nodelete")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${exports}" CXX_VISIBILITY_PRESET hidden)
  install(TARGETS ${target} LIBRARY DESTINATION lib)
endfunction()

add_library(sonde SHARED
  core/clock.cpp core/guest.cpp core/lane.cpp core/process.cpp core/recording.cpp core/regions.cpp
  session/api.cpp session/destination.cpp session/environment.cpp session/manager.cpp)
add_library(Sonde::sonde ALIAS sonde)
sonde_shared_library(sonde)
target_include_directories(sonde PUBLIC include)
target_link_libraries(sonde PRIVATE sonde_reports)
target_compile_definitions(sonde PRIVATE
  SONDE_VERSION="${PROJECT_VERSION}" SONDE_WITH_CUDA=$<BOOL:${SONDE_CUDA}>)
set_target_properties(sonde PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
install(DIRECTORY include/ DESTINATION include)

if(SONDE_CUDA)
  add_library(sonde-cuda MODULE
    sources/cuda/activity.cpp sources/cuda/contexts.cpp sources/cuda/driver.cpp
    sources/cuda/source.cpp)
  sonde_shared_library(sonde-cuda)
  target_link_libraries(sonde-cuda PRIVATE sonde_cuda_attribution sonde_cupti)
  add_dependencies(sonde sonde-cuda)
  set_target_properties(sonde PROPERTIES BUILD_RPATH "$ORIGIN")
endif()
