# Links `target` to a library's static archive where the distribution has one: each shared library
# that is loaded adds to the time of a one-shot command. Most archives cannot go into a module, such
# as Python's, so that gets the shared library, unless the other arguments are IN_MODULES.
function(rasterd_prefer_archive target library hints)
  find_library(RASTERD_LIBRARY_${library} NAMES lib${library}.a ${library} HINTS ${hints} REQUIRED)
  find_library(RASTERD_SHARED_${library} NAMES ${library} HINTS ${hints} REQUIRED)
  set(file ${RASTERD_LIBRARY_${library}})
  if(NOT "${ARGN}" STREQUAL "IN_MODULES")
    set(file $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>,${RASTERD_SHARED_${library}},${file}>)
  endif()
  target_link_libraries(${target} INTERFACE ${file})
endfunction()

# Declares the target static::NAME for a pkg-config package, from such archives.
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
    rasterd_prefer_archive(static::${name} ${library} "${${name}_LIBRARY_DIRS}" ${ARGN})
  endforeach()
endfunction()

# The same for one library that has no pkg-config file.
function(rasterd_static_library name)
  add_library(static::${name} INTERFACE IMPORTED GLOBAL)
  rasterd_prefer_archive(static::${name} ${name} "")
endfunction()
