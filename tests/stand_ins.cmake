# Stand-ins for CUPTI and the driver, with the real ones' sonames, and the program that links them.
function(sonde_stand_in name file version)
  add_library(stand_in_${name} SHARED programs/stand_in_${name}.cpp)
  target_link_libraries(stand_in_${name} PRIVATE sonde_options)
  target_link_options(stand_in_${name} PRIVATE LINKER:-Bsymbolic)
  target_include_directories(stand_in_${name} SYSTEM PUBLIC
    $<TARGET_PROPERTY:sonde_cupti,INTERFACE_INCLUDE_DIRECTORIES>)
  # Not in lib/, where every program would find them.
  string(TOUPPER "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" configs)
  foreach(config IN LISTS configs)
    set_target_properties(stand_in_${name} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY_${config} "${CMAKE_CURRENT_BINARY_DIR}/stand_ins")
  endforeach()
  set_target_properties(stand_in_${name} PROPERTIES OUTPUT_NAME ${file} SOVERSION ${version}
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/stand_ins")
endfunction()

sonde_stand_in(cupti cupti ${CUDAToolkit_VERSION_MAJOR})
sonde_stand_in(driver cuda 1)
sonde_test_program(cupti_guest SOURCES programs/cupti_guest.cpp
  LIBRARIES Sonde::sonde stand_in_cupti stand_in_driver ${CMAKE_DL_LIBS})
# An RPATH, unlike a RUNPATH, comes before the real libraries in LD_LIBRARY_PATH.
target_link_options(cupti_guest PRIVATE LINKER:--no-as-needed,--disable-new-dtags)
