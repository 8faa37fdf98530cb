# In `target`, including "embedded/NAME.inc" gives the text of each file as a string literal.
function(rasterd_embed target)
  foreach(file ${ARGN})
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

pkg_check_modules(nettle REQUIRED IMPORTED_TARGET GLOBAL nettle)
foreach(folder system store gpu render queue http check routes thumbs cli queue/nats store/s3
               gpu/worker)
  add_subdirectory(${folder})
endforeach()

add_executable(rasterd main.cc)
target_link_libraries(rasterd PRIVATE rasterd_counted_new rasterd_cli)

# rasterd once more, with the clients of NATS and S3. Loading those would slow the start of every
# command, so rasterd becomes this program only when it is told to join a cluster.
add_executable(rasterd-cluster main.cc)
target_compile_definitions(rasterd-cluster PRIVATE RASTERD_WITH_CLUSTER)
target_link_libraries(rasterd-cluster PRIVATE rasterd_counted_new rasterd_cli rasterd_s3)

set_target_properties(rasterd rasterd-cluster PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(programs rasterd rasterd-cluster)
