sonde_internal_library(sonde_support function_names.cpp machine.cpp quiet_thread.cpp text.cpp whole_file.cpp)
