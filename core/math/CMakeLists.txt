rasterd_layer(math PUBLIC rasterd_base)
