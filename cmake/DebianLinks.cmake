# Run by cpack on the staged .deb: puts the command, its completion and the Python module where the
# system looks for them.
function(link target place)
  cmake_path(GET place PARENT_PATH folder)
  file(MAKE_DIRECTORY "${CPACK_TEMPORARY_DIRECTORY}${folder}")
  file(CREATE_LINK "${CPACK_PACKAGING_INSTALL_PREFIX}/${target}" "${CPACK_TEMPORARY_DIRECTORY}${place}"
    SYMBOLIC)
endfunction()

link(bin/sonde /usr/bin/sonde)
link(share/bash-completion/completions/sonde /usr/share/bash-completion/completions/sonde)
link(share/zsh/site-functions/_sonde /usr/share/zsh/vendor-completions/_sonde)
link(lib/python/sonde /usr/lib/python3/dist-packages/sonde)
