rasterd_static_package(pugixml)
rasterd_layer(import PUBLIC rasterd_scene PRIVATE static::libdeflate static::pugixml ${CMAKE_DL_LIBS})

# libzip is loaded on first use, by the name that its file has here: libzip.so.4.0 gives 4.
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)
list(GET zip_LINK_LIBRARIES 0 libzip)
file(REAL_PATH ${libzip} libzip)
string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "\\1" abi ${libzip})
set(RASTERD_LIBZIP_ABI ${abi} CACHE INTERNAL "")
set_property(SOURCE zip/archive.cc PROPERTY COMPILE_DEFINITIONS RASTERD_LIBZIP="libzip.so.${abi}")
target_include_directories(rasterd_import SYSTEM PRIVATE ${zip_INCLUDE_DIRS})

rasterd_static_package(draco)
find_package(meshoptimizer REQUIRED)
target_link_libraries(rasterd_import PRIVATE static::draco meshoptimizer::meshoptimizer
                                             nlohmann_json::nlohmann_json)
