rasterd_layer(mesh PUBLIC rasterd_math)
