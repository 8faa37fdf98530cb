cmake_minimum_required(VERSION 3.25)
project(rasterd VERSION 0.1.0 LANGUAGES CXX)

option(BUILD_TESTING "Build the tests" ON)

include(cmake/flags.cmake)
include(cmake/layers.cmake)
include(cmake/static_package.cmake)

find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# What ./run builds. Each program that rasterd needs at run time adds itself.
add_custom_target(programs)

set(core_layers base math image mesh scene import raster shade trace frame inspect compare output)
foreach(layer ${core_layers} convert)
  add_subdirectory(core/${layer})
endforeach()
add_subdirectory(proto)
foreach(layer child memory files cache)
  add_subdirectory(host/${layer})
endforeach()
add_subdirectory(python)
# pip builds the module alone.
if(RASTERD_WHEEL)
  return()
endif()
add_subdirectory(server)
add_subdirectory(deploy)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
