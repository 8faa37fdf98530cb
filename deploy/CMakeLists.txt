# Installation, in the components runtime, gpu, python and development. Each is also a Debian
# package.
include(GNUInstallDirs)

# rasterd starts the programs that lie beside it. Only rasterd itself belongs on the PATH.
set(programs_folder ${CMAKE_INSTALL_LIBEXECDIR}/rasterd)
install(TARGETS rasterd rasterd-assimp rasterd-cluster DESTINATION ${programs_folder} COMPONENT runtime)
if(TARGET rasterd-gpu)
  install(TARGETS rasterd-gpu DESTINATION ${programs_folder} COMPONENT gpu)
endif()
file(RELATIVE_PATH program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/rasterd/rasterd)
file(CREATE_LINK ${program} ${CMAKE_CURRENT_BINARY_DIR}/rasterd SYMBOLIC)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/rasterd system/rasterd-thumbnailer
        TYPE BIN COMPONENT runtime)

function(rasterd_install_data file folder)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} COMPONENT runtime ${ARGN})
endfunction()
rasterd_install_data(system/rasterd.thumbnailer thumbnailers)
rasterd_install_data(system/mime-types.xml mime/packages RENAME rasterd.xml)
install(FILES system/rasterd.service DESTINATION lib/systemd/system COMPONENT runtime)

add_subdirectory(manual)
add_subdirectory(library)
include(debian/packages.cmake)
