# A project in C alone that was written for Caliper and Adiak, and knows nothing of Sonde.
cmake_minimum_required(VERSION 3.12)
project(caliper_user C)

find_package(caliper 2.8 REQUIRED)
find_package(adiak REQUIRED)
if(NOT EXISTS "${caliper_INCLUDE_DIR}/caliper/cali.h" OR NOT EXISTS "${adiak_INCLUDE_DIRS}/adiak.h")
  message(FATAL_ERROR "The variables do not lead to the headers")
endif()

add_executable(guest guest.c)
target_link_libraries(guest caliper adiak ${adiak_LIBRARIES})

if(WITH_MPI)
  find_package(MPI REQUIRED)
  add_executable(mpi_guest mpi_guest.c)
  target_link_libraries(mpi_guest MPI::MPI_C caliper adiak::adiak)
endif()
