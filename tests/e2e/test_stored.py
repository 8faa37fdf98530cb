"""What each release stored still opens whole. record_stored.py made the archives in stored/."""
import json
import shutil
import tarfile

import numpy as np

from cluster import S3, ClusterTest, Nats
from contract import Client
from record_stored import CLUSTER, FOR_GOOD, KEYED, RECORDS, summary_of
from support import files_in, pixels


def known_part(now, then):
    """`now`, without the keys that were added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_part, now, then))
    return now


class FirstRelease(ClusterTest):
    VERSION = "0.1.0"

    def setUp(self):
        super().setUp()
        with tarfile.open(RECORDS / f"{self.VERSION}.tar.xz") as record:
            record.extractall(self.folder)

    def check_service(self, service, name, start_work=lambda: None):
        then = json.loads(self.read(name + ".json"))
        for target, answer in then["answers"].items():
            self.assertEqual(known_part(summary_of(service.get(target)), answer), answer, target)
        self.assertEqual(service.submit(*KEYED), then["keyed"])
        service.delete("/v1/assets/" + then["their_asset"], status=409)
        for path in then["endless"]:
            service.delete(path, status=200)
        start_work()
        for job in then["waiting"]:
            picture = service.get(job + "/outputs/color.png?wait=100").data
            np.testing.assert_array_equal(pixels(picture), pixels(self.read(name + ".png")))
        for target in then["answers"]:
            service.get(target)

    def test_the_data_folder(self):
        service = Client(self, "--threads", 1, *FOR_GOOD, data=self.folder / "data")
        self.check_service(service, "data")

    def test_the_streams_and_the_bucket(self):
        self.name, self.nats = CLUSTER, Nats()
        shutil.copytree(self.folder / "nats", self.nats.folder / "data")
        self.enterContext(self.nats)
        self.s3 = self.enterContext(S3())
        self.s3.request("", "-X", "PUT")
        for key, content in files_in(self.folder / "bucket").items():
            self.s3.put(key, content)
        service = self.front_end(*FOR_GOOD)
        self.await_ready(service)
        self.check_service(service, "cluster", self.worker)

    def test_the_goldens_still_match_and_are_known_as_ours(self):
        before = files_in(self.folder / "scenes")
        self.assertEqual([scene["status"] for scene in self.json("check", "scenes")["scenes"]],
                         ["passed"] * 3)
        (self.folder / "scenes/unlit.json").unlink()
        self.rasterd("check", "scenes", "--update")
        self.rasterd("check", "scenes")
        after = files_in(self.folder / "scenes")
        self.assertEqual(set(after), {name for name in before if "unlit" not in name})
        self.assertEqual({name for name in after if after[name] != before[name]},
                         {"goldens/lambert/manifest.json", "goldens/warned/manifest.json"})

    def test_thumbs_takes_its_output_over_and_prunes_by_its_records(self):
        before = files_in(self.folder / "thumbs")
        shutil.rmtree(self.folder / "library/old")
        self.write("thumbs/mine.obj.png", b"mine")
        report = self.json("thumbs", "library", "-o", "thumbs", "--scene", "look.json", "--prune",
                           status=1)
        self.assertEqual((report["pruned"], report["counts"]["failed"]), (1, 1))
        after = files_in(self.folder / "thumbs")
        self.assertEqual({name for name in after if name.endswith(".png")},
                         {"a.obj.png", "kit/quad.obj.png", "mine.obj.png"})
        for name in ("a.obj.png", "kit/quad.obj.png"):
            np.testing.assert_array_equal(pixels(after[name]), pixels(before[name]))
