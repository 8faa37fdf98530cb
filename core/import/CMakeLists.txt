find_package(pugixml REQUIRED)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip libdeflate)
rasterd_layer(import PUBLIC rasterd_scene PRIVATE PkgConfig::zip pugixml::pugixml)
