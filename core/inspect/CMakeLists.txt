rasterd_layer(inspect PUBLIC rasterd_frame)
