rasterd_static_package(pugixml)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)
rasterd_layer(import PUBLIC rasterd_scene PRIVATE PkgConfig::zip static::libdeflate static::pugixml)

rasterd_static_package(draco)
find_package(meshoptimizer REQUIRED)
target_link_libraries(rasterd_import PRIVATE static::draco meshoptimizer::meshoptimizer
                                             nlohmann_json::nlohmann_json)
