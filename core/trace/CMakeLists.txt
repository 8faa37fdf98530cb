rasterd_layer(trace PUBLIC rasterd_shade)
