add_compile_definitions(${runtime_definitions})

# The values that the core, the sources and the reports share.
sonde_internal_library(sonde_model model/call_tree.cpp model/figures.cpp model/frame.cpp model/metric.cpp
  model/profile.cpp model/summary.cpp model/waits.cpp)
target_include_directories(sonde_model PUBLIC .)

file(GLOB meters CONFIGURE_DEPENDS metrics/*.cpp)
list(TRANSFORM meters REPLACE "^.*/(.*)\\.cpp$" "\\1()" OUTPUT_VARIABLE meter_calls)
list(JOIN meter_calls ", " meter_calls)
configure_file(metrics/meters.cpp.in meters.cpp @ONLY)

# The parts that hold no measuring state, which the sonde command and the unit tests link directly.
sonde_internal_library(sonde_reports
  analysis/advice/advice.cpp analysis/advice/gpu_judge.cpp analysis/advice/gpu_rules.cpp
  analysis/advice/gpu_use.cpp analysis/advice/host_rules.cpp analysis/advice/places.cpp analysis/advice/rank_rules.cpp
  analysis/advice/wait_rules.cpp analysis/activities.cpp
  analysis/call_sites.cpp analysis/compare.cpp analysis/filter.cpp analysis/roofline.cpp analysis/summarise.cpp
  analysis/functions.cpp analysis/small_rows.cpp analysis/tree.cpp
  analysis/kernel_names.cpp analysis/kernel_stem.cpp analysis/kernels.cpp analysis/kernel_load.cpp
  analysis/advice/kernel_judge.cpp analysis/advice/kernel_memory_rules.cpp analysis/advice/kernel_warp_rules.cpp
  config/catalog.cpp config/configuration.cpp config/grammar.cpp config/help.cpp config/values.cpp
  config/regex.cpp
  config/caliper_dialect.cpp config/caliper_names.cpp config/caliper_options.cpp config/caliper_query.cpp
  config/caliper_settings.cpp output/cali_trace.cpp
  core/guest.cpp
  input/builder.cpp input/cali.cpp input/choice.cpp input/csv.cpp input/file.cpp
  input/import.cpp input/json.cpp input/json_tables.cpp input/metric_names.cpp input/result.cpp input/saved.cpp
  input/sonde_profile.cpp input/table.cpp input/trace.cpp
  analysis/timeline.cpp input/trace_player.cpp input/trace_slices.cpp
  input/perfetto_trace.cpp output/perfetto_trace.cpp output/perfetto_view.cpp
  ${meters} meters.cpp
  output/advice_report.cpp output/cali.cpp output/chrome_trace.cpp output/columns.cpp output/comparison.cpp
  output/csv.cpp output/html.cpp output/json_tables.cpp output/loop_report.cpp
  output/folded_stacks.cpp output/json_text.cpp output/kernel_data.cpp output/kernel_report.cpp
  output/kernel_insides.cpp output/stored_insides.cpp input/stored_insides.cpp
  output/mpi_report.cpp output/notes.cpp output/openmp_report.cpp output/page.cpp
  output/table_file_report.cpp output/region_reports.cpp output/roofline_report.cpp output/sample_report.cpp
  output/html/gpu_work.cpp output/html/source.cpp output/html/stacks.cpp output/html/timeline.cpp
  output/roofline_notes.cpp output/sonde_profile.cpp output/table_files.cpp
  output/wait_report.cpp output/wait_verdict.cpp output/waits_json.cpp
  session/ceilings.cpp session/destination.cpp session/run.cpp)
# These run once, at the end, and -O1 builds them in two thirds of the time. A trace has many events.
target_compile_options(sonde_reports PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
set_property(SOURCE output/chrome_trace.cpp input/trace.cpp input/trace_player.cpp
  input/perfetto_trace.cpp output/perfetto_trace.cpp output/perfetto_view.cpp PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
include(output/html/embed.cmake)
target_link_libraries(sonde_reports PUBLIC sonde_model sonde_support ${CMAKE_DL_LIBS} PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)

# The graph of who waits for whom, which has a node for each call of a run.
sonde_internal_library(sonde_waits
  waits/analyse.cpp waits/balance.cpp waits/blame.cpp waits/changes.cpp waits/collectives.cpp waits/crowds.cpp
  waits/fixes.cpp waits/gpu_fixes.cpp waits/streams.cpp
  waits/linker.cpp waits/mail.cpp waits/messages.cpp waits/paths.cpp waits/replay.cpp waits/tally.cpp
  waits/threads.cpp waits/track_builder.cpp waits/windows.cpp)
target_compile_options(sonde_waits PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
target_link_libraries(sonde_waits PUBLIC sonde_reports)

sonde_internal_library(sonde_symbols symbols/call_frames.cpp symbols/modules.cpp)
target_include_directories(sonde_symbols PUBLIC .)

# Each fact of the build reaches only the files that use it, so configurations share their objects.
function(sonde_define definition)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_DEFINITIONS ${definition})
endfunction()
sonde_define(SONDE_VERSION="${PROJECT_VERSION}" cli/command_line.cpp session/api.cpp)
sonde_define(SONDE_WITH_CUDA=$<BOOL:${SONDE_CUDA}> session/sources.cpp)
sonde_define(SONDE_WITH_MPI=$<BOOL:${SONDE_MPI}> session/sources.cpp)
sonde_define("${backtrace_definitions}" analysis/call_sites.cpp)
sonde_define(SONDE_WITH_OTF2=$<BOOL:${with_otf2}> session/destination.cpp)

# Exports only sonde_* and the EXPORTS, and is never unloaded: threads and runtimes call into it until the end.
function(sonde_library target type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES;EXPORTS")
  set(exports "${PROJECT_BINARY_DIR}/exports/${target}.map")
  list(APPEND arg_EXPORTS sonde_*)
  file(CONFIGURE OUTPUT "${exports}" CONTENT "{ global: ${arg_EXPORTS}; local: *; };\n")
  add_library(${target} ${type} ${arg_SOURCES})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/profiler")
  target_link_libraries(${target} PRIVATE sonde_options sonde_runtime ${arg_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports},-z,nodelete,--as-needed")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${exports}" CXX_VISIBILITY_PRESET hidden)
  set_target_properties(${target} PROPERTIES SONDE_OWN ON)
  if(type STREQUAL SHARED)
    string(REPLACE sonde- "" name ${target})
    add_library(Sonde::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME ${name})
    install(TARGETS ${target} EXPORT SondeTargets LIBRARY DESTINATION lib)
  else()
    if(with_private_runtime AND sonde IN_LIST arg_LIBRARIES)
      target_sources(${target} PRIVATE "${PROJECT_SOURCE_DIR}/profiler/sources/exceptions.cpp")
    endif()
    add_dependencies(sonde_modules ${target})
    install(TARGETS ${target} LIBRARY DESTINATION lib)
  endif()
endfunction()

# Makes the linker keep a library for which it sees no use, and put it before all others. Kokkos's
# nvcc_wrapper, which passes for GCC, would move -Wl options behind the libraries, but not these.
function(sonde_always_link target)
  set(options --push-state --no-as-needed -l${target} --pop-state)
  list(JOIN options " --for-linker=" for_gcc)
  list(JOIN options "," for_others)
  target_link_options(${target} INTERFACE "-L$<TARGET_FILE_DIR:$<TARGET_NAME:${target}>>"
    "$<$<LINK_LANG_AND_ID:CXX,GNU>:SHELL:--for-linker=${for_gcc}>"
    "$<$<NOT:$<LINK_LANG_AND_ID:CXX,GNU>>:LINKER:${for_others}>")
endfunction()

# Building a program that links libsonde builds the modules too, which themselves link libsonde.
add_library(sonde_modules INTERFACE)

set(seldom_run session/api.cpp session/calibration.cpp session/delivery.cpp session/manager.cpp session/metadata.cpp session/sources.cpp)
set_property(SOURCE ${seldom_run} PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
sonde_library(sonde SHARED
  SOURCES core/clock.cpp core/host_memory.cpp core/launch_labels.cpp core/process.cpp core/recording.cpp core/regions.cpp core/trace.cpp
    core/watchers.cpp session/region_times.cpp
    session/recorder.cpp ${seldom_run}
  LIBRARIES sonde_waits sonde_symbols)

# With RPATH in place of RUNPATH, the loader also searches the program's own RPATH, so that a program
# keeps the libgcc_s and zlib that it brings.
if(with_private_runtime)
  target_link_options(sonde PRIVATE LINKER:--disable-new-dtags)
  target_sources(sonde PRIVATE core/exceptions.cpp)
endif()

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(stamp "${CMAKE_CURRENT_BINARY_DIR}/stamp/sonde_build.hpp")
add_custom_target(sonde_stamp BYPRODUCTS "${stamp}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${stamp}" "-DVERSION=${PROJECT_VERSION}"
    "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    "-DFLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" -P "${CMAKE_CURRENT_SOURCE_DIR}/session/stamp.cmake")
add_dependencies(sonde sonde_stamp)
set_property(SOURCE session/metadata.cpp APPEND PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/stamp")

target_link_libraries(sonde INTERFACE
  "$<BUILD_INTERFACE:$<$<NOT:$<BOOL:$<TARGET_PROPERTY:SONDE_OWN>>>:sonde_modules>>")
target_include_directories(sonde PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
install(DIRECTORY include/ DESTINATION include)

if(with_otf2)
  sonde_library(sonde-otf2 MODULE SOURCES output/otf2_archive.cpp output/otf2_trace.cpp
    LIBRARIES sonde sonde_reports sonde_otf2)
endif()

if(with_device_code)
  sonde_library(sonde-calibrate-cuda MODULE SOURCES calibrate/gpu.cu)
endif()

add_subdirectory(sources)
add_subdirectory(bindings)
add_subdirectory(compat)

add_executable(sonde_command calibrate/processor.cpp cli/calibrate.cpp cli/command_line.cpp cli/diff.cpp
  cli/html.cpp cli/python_command.cpp cli/replay.cpp cli/results.cpp cli/run.cpp cli/whatif.cpp)
target_compile_options(sonde_command PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
set_property(SOURCE calibrate/processor.cpp PROPERTY COMPILE_OPTIONS -O3 -ffp-contract=fast)
set_target_properties(sonde_command PROPERTIES OUTPUT_NAME sonde EXPORT_NAME command)
target_link_libraries(sonde_command PRIVATE sonde_waits sonde_symbols CLI11::CLI11 ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
add_executable(Sonde::command ALIAS sonde_command)
add_dependencies(sonde_command sonde-openmp sonde_modules)  # what `sonde run` injects
if(SONDE_MPI)
  add_dependencies(sonde_command sonde-mpi)
endif()
install(TARGETS sonde_command EXPORT SondeTargets RUNTIME DESTINATION bin)
install(FILES completion/sonde.sh DESTINATION share/bash-completion/completions RENAME sonde)
install(FILES completion/_sonde DESTINATION share/zsh/site-functions)
