rasterd_layer(check PUBLIC rasterd_system PRIVATE rasterd_cache nlohmann_json::nlohmann_json)
rasterd_embed(rasterd_check ../web/report.html ../web/report.js)
