rasterd_static_package(pugixml)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)
rasterd_layer(import PUBLIC rasterd_scene PRIVATE PkgConfig::zip static::libdeflate static::pugixml)
