"""A client that holds every answer against the service's own OpenAPI document."""
import json
import re

import jsonschema

from support import ProgramTest, Service


class Client(Service):
    def __init__(self, test, *flags, token=None, **options):
        super().__init__(test, *flags, **options)
        token = token or self.announced.get("token")
        self.credentials = {"Authorization": f"Bearer {token}"} if token else {}
        self.document = json.loads(super().ask("/openapi.json", None, self.credentials).data)
        self.answered = set()  # the operations that succeeded

    def resolve(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self.document["components"][kind][name]

    def operation(self, method, target):
        for pattern, item in self.document["paths"].items():
            expression = pattern.replace("{id}", "[^/]+").replace("{name}", ".+")
            if re.fullmatch(expression, target.split("?")[0]):
                return item[method.lower().replace("head", "get")]
        raise AssertionError(f"{target} is not in the document")

    def call(self, method, target, body=None, headers=None, status=None):
        """The response, with any JSON in `json`."""
        response = self.ask(target, body, self.credentials | (headers or {}), method=method)
        if status is None:
            self.test.assertLess(response.status, 300, response.data)
        else:
            self.test.assertEqual(response.status, status, response.data)

        operation = self.operation(method, target)
        if response.status < 400:
            self.answered.add(operation["operationId"])
        described = self.resolve(
            operation["responses"][str(response.status) if response.status < 400 else "default"])
        for name, header in described.get("headers", {}).items():
            self.test.assertTrue(name in response.headers or not header["required"], name)
        if "content" not in described:
            self.test.assertEqual(response.data, b"")
            return response
        content = described["content"][response.headers.get_content_type()]
        if "schema" in content and method != "HEAD":
            response.json = json.loads(response.data)
            schema = content["schema"] | {"components": self.document["components"]}
            jsonschema.Draft202012Validator(schema).validate(response.json)
        return response

    def get(self, target, **options):
        return self.call("GET", target, **options)

    def post(self, target, *request, **options):
        return self.call("POST", target, *request, **options)

    def delete(self, target, **options):
        return self.call("DELETE", target, **options)

    def store(self, *request):
        return self.post("/v1/assets", *request, status=201).json["id"]

    def submit(self, *request, query=""):
        """The job's path."""
        return self.post("/v1/jobs" + query, *request, status=202).headers["Location"]

    def ended(self, path):
        return self.get(path + "?wait=100").json

    def metric(self, series):
        lines = self.get("/metrics").data.decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(series + " "))

    def stored_folders(self):
        return sorted(path.name for path in (self.data / "store").iterdir())


class ServiceTest(ProgramTest):
    def drawn(self, scene):
        """What the command line makes of a scene."""
        self.write("expected.json", scene)
        return self.rasterd("render", "expected.json", "-o", "-").stdout
