rasterd_test(raster rasterd_raster)
