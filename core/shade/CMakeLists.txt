rasterd_layer(shade PUBLIC rasterd_raster)
