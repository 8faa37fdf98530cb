rasterd_layer(cache PUBLIC rasterd_files)
