"""What the seeds of several targets share."""
import struct
import zlib


def bundle(main, others):
    """Several files as one input; see bundle.h."""
    return main + b"".join(b"\n@@@ %s\n%s" % (name.encode(), content)
                           for name, content in others.items())


def png_chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png_start(width, height, depth, color):
    return b"\x89PNG\r\n\x1a\n" + png_chunk(
        b"IHDR", struct.pack(">IIBB3x", width, height, depth, color))


PNG = (png_start(2, 2, 8, 6) + png_chunk(b"IDAT", zlib.compress(bytes(range(0, 250, 30)) * 2))
       + png_chunk(b"IEND", b""))
ROWS = zlib.compress(bytes(5))
APNG = (png_start(1, 1, 8, 6) + png_chunk(b"acTL", struct.pack(">II", 2, 0))
        + png_chunk(b"fcTL", struct.pack(">3I8x2H2x", 0, 1, 1, 1, 24)) + png_chunk(b"IDAT", ROWS)
        + png_chunk(b"fcTL", struct.pack(">3I8x2H2x", 1, 1, 1, 1, 24))
        + png_chunk(b"fdAT", b"\0\0\0\2" + ROWS) + png_chunk(b"IEND", b""))
TGA = struct.pack("<2xB9xHHBB", 3, 3, 2, 8, 0) + bytes(range(0, 240, 40))
HDR = (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n"
       + (b"\2\2\0\x08" + b"\x08abcdefgh" + b"\x84\x10\x84\xf0" + b"\x88\x40" + b"\x88\x80") * 2)
