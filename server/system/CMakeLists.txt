find_package(spdlog REQUIRED)
rasterd_layer(system PUBLIC rasterd_files PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog_header_only)
