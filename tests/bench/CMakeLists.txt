add_executable(render_rate render_rate.cc)
target_link_libraries(render_rate PRIVATE rasterd_cache rasterd_system)

pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
add_executable(read_time read_time.cc)
target_link_libraries(read_time PRIVATE rasterd_system PkgConfig::assimp)

add_executable(png_time png_time.cc)
target_link_libraries(png_time PRIVATE rasterd_system stb)
