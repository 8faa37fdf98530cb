rasterd_layer(frame PUBLIC rasterd_trace)
