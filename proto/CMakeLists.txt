pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
rasterd_layer(proto PUBLIC rasterd_output rasterd_import
              PRIVATE nlohmann_json::nlohmann_json PkgConfig::nettle)
