rasterd_layer(cli PUBLIC rasterd_check rasterd_routes rasterd_thumbs
              PRIVATE nlohmann_json::nlohmann_json)
set_property(SOURCE commands.cc PROPERTY COMPILE_DEFINITIONS RASTERD_VERSION="${PROJECT_VERSION}")
