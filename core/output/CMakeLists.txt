rasterd_layer(output PUBLIC rasterd_compare rasterd_inspect PRIVATE nlohmann_json::nlohmann_json)
