pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.87)
# A bucket is paired with its cluster's streams, so this needs NATS too.
rasterd_layer(s3 PUBLIC rasterd_nats PRIVATE PkgConfig::curl nlohmann_json::nlohmann_json
                                             static::pugixml)
