rasterd_layer(raster PUBLIC rasterd_scene)
