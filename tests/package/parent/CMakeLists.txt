# A project with settings of its own that builds Sonde from the git repository at SONDE_URL.
cmake_minimum_required(VERSION 3.25)
project(parent C CXX)
set(CMAKE_CXX_STANDARD 14)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY_RELEASE "${PROJECT_BINARY_DIR}/libraries")
set(CMAKE_RELEASE_POSTFIX -fast)

# The libraries that Sonde looks for note their findings in the cache, but no setting may change.
function(list_settings result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(CMAKE|CPACK|BUILD)_")
  list(FILTER names EXCLUDE REGEX "^CMAKE_(HAVE|MATCH|CURRENT_FUNCTION|PARENT_LIST)_")
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    string(APPEND text "${name}=${${name}}\n")
  endforeach()
  file(WRITE "${PROJECT_BINARY_DIR}/${result}.txt" "${text}")
endfunction()

include(FetchContent)
FetchContent_Declare(Sonde GIT_REPOSITORY "${SONDE_URL}" GIT_TAG main)
list_settings(before)
FetchContent_MakeAvailable(Sonde)
list_settings(after)

add_executable(c_guest ../../programs/c_guest.c)
target_link_libraries(c_guest PRIVATE Sonde::sonde)
