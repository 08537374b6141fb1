# Read by cpack for each generator. The .deb stays out of /usr, where `heat` is another package's
# program and compat/ has no place.
if(CPACK_GENERATOR STREQUAL DEB)
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/sonde)
  set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/DebianLinks.cmake")
endif()
