"""A writer of OpenEXR files, and small ones of each kind."""
import struct
import zlib

UINT, HALF, FLOAT = range(3)
NONE, RLE, ZIPS, ZIP, PIZ = range(5)


def attribute(name, kind, value):
    return b"%s\0%s\0%s%s" % (name, kind, struct.pack("<I", len(value)), value)


def exr(width, height, channels, compression, blocks, tile=None, corner=(0, 0), flags=0, more=b""):
    """`channels` gives each name's type, and `blocks` are packed already."""
    listed = b"".join(name.encode() + struct.pack("<xI4xii", kind, 1, 1)
                      for name, kind in channels.items())
    left, top = corner
    window = struct.pack("<4i", left, top, left + width - 1, top + height - 1)
    if tile:
        flags |= 0x200
        more += attribute(b"tiles", b"tiledesc", struct.pack("<IIx", *tile))
    head = (b"v/1\1" + struct.pack("<I", 2 | flags)
            + attribute(b"channels", b"chlist", listed + b"\0")
            + attribute(b"compression", b"compression", bytes([compression]))
            + attribute(b"dataWindow", b"box2i", window) + more + b"\0")

    def place(index):
        if tile:
            row, column = divmod(index, -(-width // tile[0]))
            return struct.pack("<ii8x", column, row)
        return struct.pack("<i", top + index * {ZIP: 16, PIZ: 32}.get(compression, 1))

    chunks = [place(i) + struct.pack("<I", len(block)) + block for i, block in enumerate(blocks)]
    offsets = [len(head) + 8 * len(chunks)]
    for chunk in chunks[:-1]:
        offsets.append(offsets[-1] + len(chunk))
    return head + struct.pack(f"<{len(offsets)}Q", *offsets) + b"".join(chunks)


def pack_zip(rows):
    split = rows[::2] + rows[1::2]
    return zlib.compress(split[:1] + bytes(b - a + 128 & 255 for a, b in zip(split, split[1:])))


def flat_piz():
    """128 words of 0x3c00. Its codes are 1 for the symbol 0, 00 for 1, and 01 for a repeat."""
    palette = struct.pack("<HHB", 0x780, 0x780, 1)
    lengths = "000001" "000010" "000010" "000000"
    codes = "00" "1" "01" f"{126:08b}" "000"
    stream = struct.pack("<5I", 0, 2, 3, 13, 0) + int(lengths + codes, 2).to_bytes(5, "big")
    return palette + struct.pack("<I", len(stream)) + stream


RGB = {"B": HALF, "G": HALF, "R": HALF}
IMAGES = [
    exr(2, 1, {"B": UINT, "G": FLOAT, "R": HALF}, NONE, [struct.pack("<2I2f2e", *range(6))]),
    exr(8, 4, RGB, ZIP, [pack_zip(struct.pack("<96e", *[0.5, 2] * 48))], corner=(-3, 7)),
    exr(8, 1, {"Y": FLOAT}, RLE, [b"\xff\x3f\x1e\x80"]),
    exr(16, 8, {"Y": HALF}, PIZ, [flat_piz()]),
    exr(3, 2, {"Y": HALF}, ZIPS, [struct.pack("<4e", 1, 2, 3, 4), bytes(4)], tile=(2, 2)),
]
