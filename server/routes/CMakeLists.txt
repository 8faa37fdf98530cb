rasterd_layer(routes PUBLIC rasterd_http PRIVATE rasterd_check nlohmann_json::nlohmann_json)
rasterd_embed(rasterd_routes ${PROJECT_SOURCE_DIR}/proto/openapi.json)
include(../web/playground.cmake)
