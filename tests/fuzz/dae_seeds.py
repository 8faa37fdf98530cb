"""COLLADA files that between them use all that the reader knows."""
from seed_parts import PNG, TGA, bundle

IDENTITY = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"


def source(name, values, width=1, array="float_array"):
    params = '<param name="P" type="float"/>' * width
    return (f'<source id="{name}"><{array} id="{name}a">{values}</{array}><technique_common>'
            f'<accessor source="#{name}a" stride="{width}">{params}</accessor>'
            '</technique_common></source>')


def inputs(**sources):
    return "".join(f'<input semantic="{semantic}" source="#{name}" offset="{offset}"/>'
                   for offset, (semantic, name) in enumerate(sources.items()))


def library(kind, content):
    return f"<library_{kind}>{content}</library_{kind}>"


def geometry(name, content, points="0 0 0 4 0 0 4 4 0 0 4 0 1 1 0 2 1 0 1 2 0"):
    return library("geometries", f'<geometry id="{name}"><mesh>{source("p", points, 3)}'
                   f'<vertices id="v">{inputs(POSITION="p")}</vertices>{content}</mesh></geometry>')


def faces(kind, lists, **more):
    return f'<{kind} material="m">{inputs(VERTEX="v", **more)}{lists}</{kind}>'


def dae(libraries, nodes='<instance_geometry url="#g"/>'):
    scene = f'<visual_scene id="w"><node id="n">{nodes}</node></visual_scene>'
    return f'<COLLADA>{libraries}{library("visual_scenes", scene)}</COLLADA>'.encode()


def channel(target, values, width, ways):
    tangents = source("d", "0.3 1 " * 2 * width, 2 * width)
    return (f'<animation>{source("t", "0 1")}{source("o", values, width)}{tangents}'
            f'{source("i", ways, 1, "Name_array")}<sampler id="s" post_behavior="CYCLE">'
            f'{inputs(INPUT="t", OUTPUT="o", INTERPOLATION="i", IN_TANGENT="d", OUT_TANGENT="d")}'
            f'</sampler><channel source="#s" target="{target}"/></animation>')


QUAD = geometry("g", faces("trifans", "<p>0 1 2 3</p>"))
SHAPES = dae(
    '<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>'
    + geometry("g", faces("polygons", "<ph><p>0 1 2 3</p><h>4 5 6</h></ph><p>0 1 4</p>")
               + faces("tristrips", "<p>0 1 3 2</p>") + faces("linestrips", "<p>0 1 2</p>")
               + faces("triangles", "<p>4 1 5 4 6 5</p>", COLOR="p"))
    + library("cameras", '<camera id="c"><optics><technique_common><perspective><xfov>50</xfov>'
              '</perspective></technique_common></optics></camera>'),
    '<node id="a"><skew>20 0 1 0 1 0 0</skew><instance_geometry url="#g"/></node><node>'
    '<rotate>1 1 0 40</rotate><scale>1 2 1</scale><instance_node url="#a"/></node>'
    '<node><lookat>1 2 9 0 0 0 0 1 0</lookat><instance_camera url="#c"/></node>')
PAINTED = dae(
    library("images", '<image id="i"><init_from>file://a.png</init_from></image>'
            f'<image id="j"><data>{TGA.hex()}</data></image>')
    + library("effects", '<effect id="e"><profile_COMMON><newparam sid="s"><sampler2D>'
              '<instance_image url="#i"/><wrap_s>MIRROR</wrap_s></sampler2D></newparam><technique>'
              '<blinn><diffuse><texture texture="s" texcoord="uv"><extra><technique>'
              '<rotateUV>30</rotateUV></technique></extra></texture></diffuse>'
              '<shininess><float>20</float></shininess><transparent opaque="RGB_ZERO">'
              '<texture texture="j"/></transparent><bump><texture texture="j"/></bump></blinn>'
              '</technique></profile_COMMON></effect>')
    + library("materials", '<material id="m"><instance_effect url="#e"/></material>')
    + geometry("g", faces("polylist", "<vcount>4</vcount><p>0 1 0 1 2 1 2 4 2 3 5 3</p>",
                          NORMAL="p", TEXCOORD="p")),
    '<instance_geometry url="#g"><bind_material><technique_common><instance_material symbol="m" '
    'target="#m"><bind_vertex_input semantic="uv" input_set="0"/></instance_material>'
    '</technique_common></bind_material></instance_geometry>')
RIGGED = dae(
    QUAD + geometry("h", "", "0 0 1 " * 7)
    + library("controllers",
              f'<controller id="o"><morph source="#g">{source("x", "h", 1, "IDREF_array")}'
              f'{source("y", "0.5")}<targets>{inputs(MORPH_TARGET="x", MORPH_WEIGHT="y")}</targets>'
              f'</morph></controller><controller id="k"><skin source="#o"><bind_shape_matrix>'
              f'{IDENTITY}</bind_shape_matrix>{source("j", "b", 1, "Name_array")}'
              f'{source("b", IDENTITY, 16)}<joints>{inputs(JOINT="j", INV_BIND_MATRIX="b")}'
              f'</joints><vertex_weights>{inputs(JOINT="j", WEIGHT="y")}<vcount>1 2</vcount>'
              '<v>0 0 -1 0 0 0</v></vertex_weights></skin></controller>')
    + library("animations", '<animation id="a">' + channel("y(0)", "0 1", 1, "STEP")
              + channel("r/t", "0 0 0 1 2 3", 3, "BEZIER")
              + channel("r/z.ANGLE", "0 70", 1, "HERMITE")
              + channel("r/m", f"{IDENTITY} 0 -1 0 0 1 0 0 0 0 0 1 0 0 0 0 1", 16, "LINEAR")
              + "</animation>")
    + library("animation_clips", '<animation_clip start="0.1" end="0.9">'
              '<instance_animation url="#a"/></animation_clip>'),
    f'<node id="r" sid="b"><matrix sid="m">{IDENTITY}</matrix><translate sid="t">0 0 0</translate>'
    '<rotate sid="z">0 0 1 0</rotate></node><instance_controller url="#k">'
    '<skeleton>#r</skeleton></instance_controller>')

MODELS = [dae(QUAD), SHAPES, bundle(PAINTED, {"a.png": PNG}), RIGGED]

PLACED = ("<Model><Link><href>a.dae</href></Link><Location><latitude>%s</latitude></Location>"
          "<Orientation><heading>30</heading></Orientation><ResourceMap><Alias><targetHref>b.png"
          "</targetHref><sourceHref>a.png</sourceHref></Alias></ResourceMap></Model>")
KMZ_FILES = {"doc.kml": f"<kml>{PLACED % 40}{PLACED % 40.0001}</kml>", "a.dae": PAINTED,
             "b.png": PNG}
ZAE_FILES = {"manifest.xml": "<dae_root>a.dae</dae_root>", "a.dae": dae(QUAD), "b.dae": SHAPES}
