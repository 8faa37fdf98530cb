# libzip writes the archives that are read.
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
rasterd_test(import rasterd_child rasterd_counted_new PkgConfig::zip)

# The 3DS reader looks for its child program beside the executable.
add_dependencies(import_test rasterd-assimp)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/rasterd-assimp ${CMAKE_CURRENT_BINARY_DIR}/rasterd-assimp SYMBOLIC)

# The glTF tests compress their own inputs.
find_package(meshoptimizer REQUIRED)
target_link_libraries(import_test PRIVATE static::draco meshoptimizer::meshoptimizer
                                          nlohmann_json::nlohmann_json)
