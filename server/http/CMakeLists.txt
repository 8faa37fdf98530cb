find_package(Boost 1.74 REQUIRED CONFIG)
rasterd_layer(http PUBLIC rasterd_queue PRIVATE Boost::headers static::libdeflate)
