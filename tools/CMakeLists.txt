# The commands in Python. `sonde` looks for them in ../share/sonde, so the build tree has links there.
set(suite "${PROJECT_SOURCE_DIR}/configs/node-check.json")
set(share "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/../share/sonde")
add_custom_target(sonde_tools VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${share}"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink "${CMAKE_CURRENT_SOURCE_DIR}/start.py" "${share}/start.py"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink "${CMAKE_CURRENT_SOURCE_DIR}/sonde_tools" "${share}/sonde_tools"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink "${suite}" "${share}/node-check.json")
add_dependencies(sonde_command sonde_tools)

install(FILES start.py "${suite}" DESTINATION share/sonde)
install(DIRECTORY sonde_tools DESTINATION share/sonde PATTERN __pycache__ EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/configs/slurm" DESTINATION share/sonde)
