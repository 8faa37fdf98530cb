rasterd_layer(thumbs PUBLIC rasterd_system rasterd_cache PRIVATE nlohmann_json::nlohmann_json)
rasterd_embed(rasterd_thumbs ../web/gallery.html ../web/gallery.js)
