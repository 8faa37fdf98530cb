find_package(Boost 1.74 REQUIRED CONFIG)
find_package(spdlog REQUIRED)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
find_package(SQLite3 REQUIRED)

rasterd_layer(server PUBLIC rasterd_proto
              PRIVATE Boost::headers nlohmann_json::nlohmann_json spdlog::spdlog PkgConfig::nettle
                      static::libdeflate -l:libsqlite3.a)
get_target_property(sources rasterd_server SOURCES)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
set_target_properties(rasterd_server PROPERTIES SOURCES "${sources}")
set_property(SOURCE cli/commands.cc PROPERTY COMPILE_DEFINITIONS RASTERD_VERSION="${PROJECT_VERSION}")

# Including "embedded/NAME.inc" gives the text of web/NAME as a string literal.
file(GLOB web_files CONFIGURE_DEPENDS web/*.html web/*.css web/*.js ../proto/openapi.json)
foreach(web_file ${web_files})
  cmake_path(GET web_file FILENAME name)
  file(READ ${web_file} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web_file})
endforeach()
target_include_directories(rasterd_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(rasterd main.cc)
target_link_libraries(rasterd PRIVATE rasterd_server)
set_target_properties(rasterd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(programs rasterd)
