# The libraries make inputs, and are the references for pixels and bytes.
rasterd_test(image rasterd_scene static::libjpeg static::libwebp static::zlib)
