rasterd_layer(child PUBLIC rasterd_import)
# This hands core its converter.
target_link_options(rasterd_child INTERFACE LINKER:--undefined=kRasterdConvertsInChild)
