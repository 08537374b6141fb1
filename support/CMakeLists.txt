sonde_internal_library(sonde_support demangle.cpp descriptors.cpp draft_directory.cpp file_thread.cpp free_memory.cpp
  function_names.cpp headroom.cpp machine.cpp quiet_thread.cpp source_file.cpp text.cpp unseen_child.cpp
  whole_file.cpp ${demangler_object})
target_compile_definitions(sonde_support PRIVATE ${runtime_definitions})
set_property(SOURCE demangle.cpp PROPERTY COMPILE_DEFINITIONS ${demangler_definitions})
