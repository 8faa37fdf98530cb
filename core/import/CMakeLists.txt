rasterd_static_package(pugixml)
rasterd_static_library(bz2)
rasterd_static_library(utf8proc)
rasterd_layer(import PUBLIC rasterd_scene PRIVATE static::bz2 static::pugixml static::utf8proc)

rasterd_static_package(draco)
find_package(meshoptimizer REQUIRED)
target_link_libraries(rasterd_import PRIVATE static::draco meshoptimizer::meshoptimizer
                                             nlohmann_json::nlohmann_json)
