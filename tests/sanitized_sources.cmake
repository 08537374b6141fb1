# The OpenMP source, the sampler and the core under ThreadSanitizer: instrumented copies of their
# libraries, in a folder of their own.
if(SONDE_SANITIZE OR NOT has_thread)
  return()
endif()
set(folder "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/../sources_under_thread")

set(measuring "(core/[a-z_]+|session/recorder)\\.cpp")
sonde_sources_of(core_files sonde "${measuring}")
sonde_sources_of(openmp_files sonde-openmp "")
sonde_sources_of(sampler_files sonde-sampler "^(sampler|stacks)/")

add_library(sonde_under_thread SHARED ${core_files} "$<FILTER:$<TARGET_OBJECTS:sonde>,EXCLUDE,${measuring}>")
target_link_libraries(sonde_under_thread PRIVATE sonde_waits)
set_target_properties(sonde_under_thread PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_library(openmp_under_thread SHARED ${openmp_files})
add_library(sampler_under_thread MODULE ${sampler_files} ../support/file_thread.cpp
  "$<FILTER:$<TARGET_OBJECTS:sonde-sampler>,INCLUDE,source_lines>")
set_target_properties(sampler_under_thread PROPERTIES OUTPUT_NAME sonde-sampler)
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
foreach(part sonde openmp sampler)
  target_include_directories(${part}_under_thread PRIVATE ../profiler ../profiler/include)
  target_link_libraries(${part}_under_thread PRIVATE sonde_model sonde_support sonde_symbols Threads::Threads ${CMAKE_DL_LIBS})
  string(REPLACE sonde-sonde sonde library sonde-${part})
  target_link_options(${part}_under_thread PRIVATE "LINKER:--version-script=${PROJECT_BINARY_DIR}/exports/${library}.map")
  set_target_properties(${part}_under_thread PROPERTIES CXX_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF
    LIBRARY_OUTPUT_DIRECTORY "${folder}" LIBRARY_OUTPUT_DIRECTORY_${config} "${folder}")
endforeach()
target_link_libraries(openmp_under_thread PRIVATE sonde_under_thread)
target_link_libraries(sampler_under_thread PRIVATE sonde_under_thread sonde_backtrace)

add_library(stand_in_gomp SHARED programs/stand_in_gomp.cpp)
target_link_libraries(stand_in_gomp PRIVATE sonde_options Threads::Threads)
sonde_test_program(sources_stress SOURCES programs/sources_stress.cpp
  LIBRARIES openmp_under_thread sonde_under_thread stand_in_gomp Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(sources_stress PRIVATE ../profiler/include)
target_link_options(sources_stress PRIVATE LINKER:--no-as-needed)
add_dependencies(sources_stress sampler_under_thread)

foreach(target sonde_under_thread openmp_under_thread sampler_under_thread stand_in_gomp sources_stress)
  target_compile_options(${target} PRIVATE -O0 -g1 -fsanitize=thread)
  target_link_options(${target} PRIVATE -fsanitize=thread)
endforeach()
