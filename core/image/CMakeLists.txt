rasterd_static_package(libdeflate)
rasterd_static_package(libjpeg)
# Its calls can be wrapped, as below, only within an archive.
rasterd_static_package(libwebp IN_MODULES)
rasterd_static_package(libwebpmux IN_MODULES)
rasterd_static_package(zlib)
rasterd_static_library(tiff)
rasterd_layer(image PUBLIC rasterd_math
              PRIVATE static::tiff static::libdeflate static::libjpeg static::libwebpmux
                      static::libwebp static::zlib)
# See webp_session.cc.
target_link_options(rasterd_image INTERFACE
                    LINKER:--wrap=WebPSafeMalloc,--wrap=WebPSafeCalloc,--wrap=WebPSafeFree
                    LINKER:--wrap=WebPMalloc,--wrap=WebPFree
                    LINKER:--wrap=qsort,--wrap=pthread_mutex_lock,--wrap=pthread_mutex_unlock
                    LINKER:--undefined=__wrap_qsort)
# See tiff_session.cc.
foreach(name _TIFFmalloc _TIFFcalloc _TIFFrealloc _TIFFfree
             TIFFInitJBIG TIFFInitLERC TIFFInitLZMA TIFFInitWebP TIFFInitZSTD)
  target_link_options(rasterd_image INTERFACE LINKER:--wrap=${name})
endforeach()
# Their loops over pixels are vectorized only at this level.
set_source_files_properties(compare.cc encode_png.cc decode_png.cc png_rows.cc tga_canvas.cc
                            PROPERTIES COMPILE_OPTIONS -O3)
# GCC warns falsely of a part of tinyexr that is not used.
set_source_files_properties(exr_blocks.cc PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
# For an empty chunk, stb copies no bytes to a null pointer.
set_source_files_properties(decode_stb.cc PROPERTIES COMPILE_OPTIONS
                            "-fno-delete-null-pointer-checks;-fno-sanitize=nonnull-attribute")
