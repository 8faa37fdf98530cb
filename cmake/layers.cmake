# Makes the current folder's headers visible to `target` and its dependents, and to nobody else:
# the target's include path holds one link, to this folder. So a wrong include fails to build.
function(rasterd_expose_folder target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# Declares the library rasterd_NAME from every source below the current folder, except in folders
# with a CMakeLists.txt of their own. The other arguments go to target_link_libraries.
function(rasterd_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc *.h)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    file(GLOB_RECURSE theirs ${folder}/*)
    list(REMOVE_ITEM sources ${theirs})
  endforeach()
  add_library(rasterd_${name} STATIC ${sources})
  set_target_properties(rasterd_${name} PROPERTIES LINKER_LANGUAGE CXX)
  rasterd_expose_folder(rasterd_${name})
  target_link_libraries(rasterd_${name} ${ARGN})
endfunction()
