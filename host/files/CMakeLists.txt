rasterd_layer(files PUBLIC rasterd_proto rasterd_child)
