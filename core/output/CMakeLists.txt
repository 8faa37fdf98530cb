rasterd_layer(output PUBLIC rasterd_shade)
