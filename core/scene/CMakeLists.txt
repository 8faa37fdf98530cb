rasterd_layer(scene PUBLIC rasterd_image rasterd_mesh)
