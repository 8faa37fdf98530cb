cmake_minimum_required(VERSION 3.25)
project(example LANGUAGES CXX)

find_package(rasterd REQUIRED)
add_executable(example main.cc)
target_link_libraries(example PRIVATE rasterd::core)
# For 3DS.
file(CREATE_LINK ${rasterd_ASSIMP_PROGRAM} ${PROJECT_BINARY_DIR}/rasterd-assimp SYMBOLIC)
