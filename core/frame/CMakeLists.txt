rasterd_layer(frame PUBLIC rasterd_shade)
