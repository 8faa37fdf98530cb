# rasterd once more, with the clients of NATS and S3. Loading those would slow the start of every
# command, so rasterd becomes this program only when it is told to join a cluster.
pkg_check_modules(cluster REQUIRED IMPORTED_TARGET libcurl>=7.86 libnats)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(rasterd_cluster STATIC ${sources})
target_link_libraries(rasterd_cluster PUBLIC rasterd_server PkgConfig::cluster
                                      PRIVATE nlohmann_json::nlohmann_json PkgConfig::nettle static::pugixml)

add_executable(rasterd-cluster ../main.cc)
target_compile_definitions(rasterd-cluster PRIVATE RASTERD_WITH_CLUSTER)
target_link_libraries(rasterd-cluster PRIVATE rasterd_cluster)
set_target_properties(rasterd-cluster PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(programs rasterd-cluster)
