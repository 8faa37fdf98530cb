rasterd_layer(memory PUBLIC rasterd_proto)
add_subdirectory(counted_new)
