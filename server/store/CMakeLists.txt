rasterd_layer(store PUBLIC rasterd_system PkgConfig::nettle)
