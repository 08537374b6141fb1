sonde_internal_library(sonde_support machine.cpp quiet_thread.cpp text.cpp whole_file.cpp)
