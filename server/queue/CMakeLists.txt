find_package(SQLite3 REQUIRED)
rasterd_layer(queue PUBLIC rasterd_render PRIVATE nlohmann_json::nlohmann_json -l:libsqlite3.a)
