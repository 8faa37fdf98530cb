rasterd_layer(compare PUBLIC rasterd_frame PRIVATE rasterd_inspect)
