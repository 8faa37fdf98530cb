# For programs only: it replaces operator new.
add_library(rasterd_counted_new OBJECT counted_new.cc)
target_link_libraries(rasterd_counted_new PUBLIC rasterd_base)
