rasterd_layer(raster PUBLIC rasterd_scene)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Prefetching for a write, which every x86-64 CPU does or ignores.
  set_source_files_properties(assemble.cc PROPERTIES COMPILE_OPTIONS -mprfchw)
endif()
