# core as a CMake package: find_package(rasterd) gives the target rasterd::core.
add_library(core INTERFACE)
target_link_libraries(core INTERFACE rasterd_output rasterd_child)
target_include_directories(core INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/rasterd>)
target_compile_features(core INTERFACE cxx_std_20)
# The linker may keep the user's copy of an inline function, so theirs must round as ours does.
target_compile_options(core INTERFACE -ffp-contract=off)

list(TRANSFORM core_layers PREPEND rasterd_ OUTPUT_VARIABLE libraries)
install(TARGETS core ${libraries} rasterd_child EXPORT rasterd-targets COMPONENT development)
foreach(layer ${core_layers})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/core/${layer}
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/rasterd/core
          COMPONENT development FILES_MATCHING PATTERN *.h)
endforeach()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rasterd)
configure_package_config_file(rasterd-config.cmake.in rasterd-config.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS programs_folder)
write_basic_package_version_file(rasterd-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT rasterd-targets NAMESPACE rasterd:: DESTINATION ${package_folder}
        COMPONENT development)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rasterd-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/rasterd-config-version.cmake
              ${PROJECT_SOURCE_DIR}/cmake/static_package.cmake
        DESTINATION ${package_folder} COMPONENT development)
install(DIRECTORY example DESTINATION ${CMAKE_INSTALL_DATADIR}/rasterd COMPONENT development)

# Only so that clang-tidy reads it. The tests build it against an installed package.
add_executable(library-example EXCLUDE_FROM_ALL example/main.cc)
target_link_libraries(library-example PRIVATE core)
