rasterd_test(import rasterd_import PkgConfig::zip)

# The FBX and DAE readers look for their child program beside the executable.
add_dependencies(import_test rasterd-assimp)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/rasterd-assimp ${CMAKE_CURRENT_BINARY_DIR}/rasterd-assimp SYMBOLIC)
