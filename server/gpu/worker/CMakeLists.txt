# The only program that links EGL. It is optional, and is built and installed beside rasterd.
pkg_check_modules(egl IMPORTED_TARGET egl)
if(NOT egl_FOUND)
  message(STATUS "No EGL (libegl-dev): rasterd-gpu is not built, so there is no GPU comparison")
  # Configures again once it is installed.
  file(GLOB awaited CONFIGURE_DEPENDS /usr/include/EGL/egl.h)
  return()
endif()

add_executable(rasterd-gpu main.cc context.cc gl.cc hardware_pass.cc shader_pass.cc)
target_link_libraries(rasterd-gpu PRIVATE rasterd_gpu PkgConfig::egl)
file(GLOB shaders CONFIGURE_DEPENDS *.glsl *.vert *.frag)
rasterd_embed(rasterd-gpu ${shaders})
set_target_properties(rasterd-gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(programs rasterd-gpu)
