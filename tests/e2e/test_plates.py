"""A slicer project's plates, through each way of choosing one."""
import json

from support import GREEN, RED, UNLIT, ProgramTest, Service, centre
from test_awkward_inputs import zipped


def project():
    """Plate 1 is empty, 2 holds a red square and 3 a green one. One more lies on no plate."""
    square = """<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="9" y="0" z="0"/>
        <vertex x="9" y="9" z="0"/><vertex x="0" y="9" z="0"/></vertices><triangles>
        <triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="3"/></triangles></mesh>"""
    objects = "".join(f'<object id="{i}" pid="9" pindex="{i % 2}">{square}</object>'
                      for i in (2, 3, 4))
    items = "".join(f'<item objectid="{i}" transform="1 0 0 0 1 0 0 0 1 {300 * i} 0 0"/>'
                    for i in (2, 3, 4))
    plates = "".join(f"""<plate><metadata key="plater_id" value="{i}"/><model_instance>
        <metadata key="object_id" value="{i}"/></model_instance></plate>""" for i in (2, 3))
    return zipped({
        "3D/3dmodel.model": f"""<model><resources><basematerials id="9">
            <base displaycolor="#FF0000"/><base displaycolor="#00FF00"/></basematerials>{objects}
            </resources><build>{items}</build></model>""",
        "Metadata/model_settings.config": f"<config><plate/>{plates}</config>"})


class Plates(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("library/a.3mf", project())

    def render(self, *flags):
        return self.json("render", "library/a.3mf", "-o", "out", *UNLIT, *flags)

    def test_the_manifest_says_which_of_how_many(self):
        manifest = self.render()
        self.assertEqual(manifest["plates"], [{"object": 0, "plate": 2, "count": 3}])
        self.assertEqual([warning["code"] for warning in manifest["warnings"]], ["off_plate"])
        self.assertEqual(centre(self.read("out/color.png")), RED)
        self.assertEqual(self.render("--set", "objects.0.plate=3")["plates"][0]["plate"], 3)
        self.assertEqual(centre(self.read("out/color.png")), GREEN)
        everything = self.render("--set", "objects.0.plate=all")
        self.assertEqual(everything["plates"][0]["plate"], "all")
        self.assertEqual((everything["stats"]["triangles"], everything["warnings"]), (6, []))

    def test_inspect_describes_the_plate(self):
        facts = self.json("inspect", "library/a.3mf")
        self.assertEqual((facts["plate"], facts["plates"], facts["triangles"]), (2, 3, 2))
        self.assertIn(b"2 of 3", self.rasterd("inspect", "library/a.3mf").stdout)

    def test_a_plate_that_cannot_be_drawn_is_refused(self):
        for plate, saying in ((1, "is empty"), (4, "no plate 4"), (0, "from 1"), ("any", '"all"')):
            self.refused("render", "library/a.3mf", "-o", "a.png", "--set",
                         f"objects.0.plate={plate}", saying=saying)

    def test_one_cached_model_serves_each_query(self):
        service = Service(self)
        route = "/v1/render?size=32&pipeline.shading=unlit"
        for query, color in (("", RED), ("&objects.0.plate=3", GREEN), ("", RED)):
            self.assertEqual(centre(service.ask(route + query, project()).data), color)
        refusal = json.loads(service.ask(route + "&objects.0.plate=9", project()).data)
        self.assertEqual((refusal["code"], refusal["pointer"]),
                         ("unknown_plate", "/objects/0/plate"))

    def test_thumbs_and_check_take_the_key(self):
        self.rasterd("thumbs", "library", "-o", "thumbs", *UNLIT, "--set", "objects.0.plate=3")
        self.assertEqual(centre(self.read("thumbs/a.3mf.png")), GREEN)
        scene = {"size": 32, "objects": [{"model": "a.3mf", "plate": 2}]}
        self.write("library/scene.json", scene)
        self.rasterd("check", "library", "--update")
        scene["objects"][0]["plate"] = 3
        self.write("library/scene.json", scene)
        self.rasterd("check", "library", status=1)
