pkg_check_modules(nats REQUIRED IMPORTED_TARGET GLOBAL libnats)
rasterd_layer(nats PUBLIC rasterd_queue PkgConfig::nats nlohmann_json::nlohmann_json)
