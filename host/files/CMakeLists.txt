rasterd_layer(files PUBLIC rasterd_child rasterd_memory)
