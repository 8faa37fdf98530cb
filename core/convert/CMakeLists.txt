# The only program that links assimp. It is built and installed beside rasterd.
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
add_executable(rasterd-assimp main.cc to_glb.cc)
target_link_libraries(rasterd-assimp PRIVATE rasterd_import PkgConfig::assimp
                                             nlohmann_json::nlohmann_json)
set_target_properties(rasterd-assimp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(programs rasterd-assimp)
