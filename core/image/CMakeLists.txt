rasterd_layer(image PUBLIC rasterd_math)
