# Declares the target static::NAME for a pkg-config package, from its static archives where the
# distribution has them: each shared library that is loaded adds to the time of a one-shot command.
function(rasterd_static_package name)
  pkg_check_modules(${name} REQUIRED ${name})
  # Some packages, such as Debian 13's Draco, give paths relative to a prefix that they do not name.
  # CMake would look for those in the source tree; without them it looks in the system's folders.
  list(FILTER ${name}_INCLUDE_DIRS INCLUDE REGEX "^/")
  list(FILTER ${name}_LIBRARY_DIRS INCLUDE REGEX "^/")
  add_library(static::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(static::${name} INTERFACE ${${name}_INCLUDE_DIRS})
  list(REMOVE_ITEM ${name}_STATIC_LIBRARIES m pthread)
  foreach(library ${${name}_STATIC_LIBRARIES})
    find_library(RASTERD_LIBRARY_${library} NAMES lib${library}.a ${library}
                 HINTS ${${name}_LIBRARY_DIRS} REQUIRED)
    target_link_libraries(static::${name} INTERFACE ${RASTERD_LIBRARY_${library}})
  endforeach()
endfunction()

# The same for one library that has no pkg-config file.
function(rasterd_static_library name)
  find_library(RASTERD_LIBRARY_${name} NAMES lib${name}.a ${name} REQUIRED)
  add_library(static::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(static::${name} INTERFACE ${RASTERD_LIBRARY_${name}})
endfunction()
