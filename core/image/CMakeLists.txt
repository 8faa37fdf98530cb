rasterd_static_package(libdeflate)
rasterd_static_package(libturbojpeg)
rasterd_static_package(libwebp)
rasterd_static_package(zlib)
rasterd_layer(image PUBLIC rasterd_math
              PRIVATE static::libdeflate static::libturbojpeg static::libwebp static::zlib)
# Their loops over pixels are vectorized only at this level.
set_source_files_properties(compare.cc encode_png.cc decode_png.cc
                            PROPERTIES COMPILE_OPTIONS -O3)
# For an empty chunk, stb copies no bytes to a null pointer.
set_source_files_properties(decode_stb.cc PROPERTIES COMPILE_OPTIONS
                            "-fno-delete-null-pointer-checks;-fno-sanitize=nonnull-attribute")
