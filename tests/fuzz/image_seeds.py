"""Writers of the image formats that Pillow does not write, or not in every form."""
import struct


def dds(width, height, data, code=None, masks=None, flags=0x41):
    """`code` is four letters or a DXGI number. `masks` starts with the bits of a pixel."""
    if masks:
        pixel_format = struct.pack("<II4x5I", 32, flags, *masks)
    else:
        pixel_format = struct.pack("<II4s20x", 32, 4, code if isinstance(code, bytes) else b"DX10")
    extension = struct.pack("<5I", code, 3, 0, 1, 0) if isinstance(code, int) else b""
    return (b"DDS " + struct.pack("<4I56x", 124, 0x1007, height, width) + pixel_format
            + struct.pack("<I16x", 0x1000) + extension + data)


def psd(width, planes, mode=3, depth=8, packed=False, colours=b"", resources=b"", layers=0):
    """Each plane is one channel's bytes. A packed row has at most 128."""
    step = width * depth // 8
    rows = [plane[at:at + step] for plane in planes for at in range(0, len(plane), step)]
    if packed:
        rows = [bytes([257 - step, row[0]]) if len(set(row)) == 1 else bytes([step - 1]) + row
                for row in rows]
        rows.insert(0, b"".join(struct.pack(">H", len(row)) for row in rows))
    sections = (colours, resources, struct.pack(">Ih", 2, layers) if layers else b"")
    return (b"8BPS" + struct.pack(">H6xHIIHH", 1, len(planes), len(planes[0]) // step, width,
                                  depth, mode)
            + b"".join(struct.pack(">I", len(section)) + section for section in sections)
            + struct.pack(">H", packed) + b"".join(rows))


def tiff(width, height, chunks, tags, order="<"):
    """`chunks` are its strips or tiles, and `tags` maps numbers to lists of numbers."""
    starts = [8 + sum(map(len, chunks[:i])) for i in range(len(chunks))]
    start_tag, length_tag = (324, 325) if 322 in tags else (273, 279)
    tags = {256: [width], 257: [height], start_tag: starts, length_tag: list(map(len, chunks)),
            **tags}
    body, entries = b"".join(chunks), b""
    for tag, values in sorted(tags.items()):
        packed = struct.pack(f"{order}{len(values)}I", *values)
        if len(values) > 1:
            body, packed = body + packed, struct.pack(f"{order}I", 8 + len(body))
        entries += struct.pack(f"{order}HHI", tag, 4, len(values)) + packed
    return ((b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
            + body + struct.pack(f"{order}H", len(tags)) + entries + bytes(4))


NOISE = bytes(i * 89 % 256 for i in range(256))
IMAGES = [
    *(dds(5, 5, NOISE[:64], code) for code in (b"DXT1", b"DXT3", b"DXT5", b"BC4S", b"ATI2", 98)),
    dds(2, 2, NOISE[:8], masks=(16, 0x7C00, 0x3E0, 0x1F, 0x8000)),
    psd(2, [b"\1\1\2\3"] * 4, packed=True, layers=-1, resources=b"8BIM\4\x21\0\0\0\0\0\5abcd\1\0"),
    psd(2, [NOISE[:8]] * 5, mode=4, depth=16),
    psd(2, [NOISE[:4]], mode=2, colours=NOISE * 3),
    tiff(2, 2, [NOISE[:16]], {258: [8], 262: [2], 274: [3], 277: [4], 338: [1]}),
    tiff(3, 2, [b"\1ab\1cd"], {258: [4], 259: [32773], 262: [3], 320: list(range(48))}, ">"),
    tiff(17, 2, [NOISE] * 4, {258: [8], 262: [1], 277: [2], 284: [2], 322: [16], 323: [16]}),
    b"GIF89a\1\0\1\0\x80\0\0\0\xff\0\0\0\0!\xf9\4\1\0\0\1\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
]
