sonde_internal_library(sonde_support descriptors.cpp file_thread.cpp function_names.cpp machine.cpp quiet_thread.cpp
  text.cpp whole_file.cpp)
