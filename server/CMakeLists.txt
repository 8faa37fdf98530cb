find_package(Boost 1.74 REQUIRED CONFIG)
find_package(spdlog REQUIRED)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
find_package(SQLite3 REQUIRED)

rasterd_layer(server PUBLIC rasterd_proto
              PRIVATE Boost::headers nlohmann_json::nlohmann_json spdlog::spdlog_header_only PkgConfig::nettle
                      static::libdeflate -l:libsqlite3.a)
get_target_property(sources rasterd_server SOURCES)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$|/gpu/worker/|/server/cluster/")
set_target_properties(rasterd_server PROPERTIES SOURCES "${sources}")
set_property(SOURCE cli/commands.cc PROPERTY COMPILE_DEFINITIONS RASTERD_VERSION="${PROJECT_VERSION}")

# In `target`, including "embedded/NAME.inc" gives the text of each file as a string literal.
function(rasterd_embed target)
  foreach(file ${ARGN})
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

file(GLOB web_files CONFIGURE_DEPENDS web/*.html web/*.css web/*.js ../proto/openapi.json)
rasterd_embed(rasterd_server ${web_files})

include(web/playground.cmake)

add_executable(rasterd main.cc)
target_link_libraries(rasterd PRIVATE rasterd_server)
set_target_properties(rasterd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(programs rasterd)

add_subdirectory(cluster)
add_subdirectory(gpu/worker)
