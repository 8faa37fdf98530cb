rasterd_layer(gpu PUBLIC rasterd_system)
