rasterd_layer(import PUBLIC rasterd_scene)
