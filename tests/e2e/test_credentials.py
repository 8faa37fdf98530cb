"""S3's credentials come from a role or a file, and are renewed."""
import os
import re
import time

from cluster_props import FakeAws
from support import CUBE, wait_until
from test_s3 import FakeS3Test


class CredentialsTest(FakeS3Test):
    def setUp(self):
        super().setUp()
        self.aws = self.enterContext(FakeAws())
        self.s3.refusal = self.judge
        self.refusals, self.uploads, self.shown = 0, 0, ""

    def judge(self, method, key, headers):
        key_id = re.search("Credential=(.*?)/", headers["Authorization"])[1]
        if self.aws.accepts(key_id, headers["x-amz-security-token"]):
            return None
        self.refusals += 1
        # AWS does quote the token.
        return 400, ("<Code>ExpiredToken</Code><Message>The provided token has expired.</Message>"
                     f"<Token-0>{headers['x-amz-security-token']}</Token-0>"), {}

    def environment(self, **variables):
        """No source that a test does not set up can be found, and STS is always the stand-in."""
        others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        return others | {"HOME": str(self.folder), "AWS_ENDPOINT_URL_STS": self.aws.url} | variables

    def join(self, **variables):
        service = self.front_end(env=self.environment(**variables))
        self.addCleanup(lambda: self.assertNotIn("hush", service.logged() + self.shown))
        return service

    def upload(self, service):
        self.uploads += 1
        service.store(b"%d" % self.uploads)

    def why_not_ready(self, service):
        wait_until(lambda: service.ask("/readyz").status == 503)
        self.shown += (detail := service.get("/readyz", status=503).json["detail"])
        return detail


class AnyRole:
    """A subclass's `variables` set it up, with its token in the file `token`."""

    def setUp(self):
        super().setUp()
        self.write("token", self.aws.token.encode() + b"\n")

    def test_a_worker_runs_a_job_with_one_set_of_keys(self):
        service = self.join(**self.variables())
        self.worker(env=self.environment(**self.variables()))
        self.assertEqual(service.ended(service.submit(CUBE))["status"], "done")
        self.assertLessEqual(len(self.aws.issued), 2)

    def test_keys_are_renewed_before_they_expire_with_the_latest_token(self):
        self.aws.lifetime = 6
        service = self.join(**self.variables())
        self.aws.token = "hush+second/token"
        self.write("token", self.aws.token.encode())
        wait_until(lambda: self.upload(service) or time.sleep(0.1) or len(self.aws.issued) == 2)
        self.assertEqual(self.refusals, 0)

    def test_keys_are_renewed_when_s3_says_that_they_have_expired(self):
        service = self.join(**self.variables())
        self.aws.revoke()
        self.upload(service)
        self.assertGreater(self.refusals, 0)

    def test_old_keys_serve_while_the_source_refuses_and_then_it_is_named(self):
        self.aws.lifetime = 6
        service = self.join(**self.variables())
        self.aws.token = "hush, another"
        wait_until(lambda: self.upload(service) or time.sleep(0.1) or
                   "Keeping the old" in service.logged())
        self.assertRegex(self.why_not_ready(service), self.REFUSAL)
        self.write("token", self.aws.token.encode())
        self.await_ready(service)

    def test_a_missing_token_is_named_and_waited_for(self):
        (self.folder / "token").rename(self.folder / "later")
        service = self.join(**self.variables())
        self.assertIn("token: No such file", self.why_not_ready(service))
        (self.folder / "later").rename(self.folder / "token")
        self.await_ready(service)


class WebIdentity(AnyRole, CredentialsTest):
    REFUSAL = r"STS, for the role .*400 \(InvalidIdentityToken\)"

    def variables(self):
        return {"AWS_WEB_IDENTITY_TOKEN_FILE": str(self.folder / "token"),
                "AWS_ROLE_ARN": FakeAws.ROLE}

    def test_it_needs_a_role(self):
        self.refused("worker", *self.flags(), saying="AWS_ROLE_ARN",
                     env=self.environment(**self.variables() | {"AWS_ROLE_ARN": ""}))


class Container(AnyRole, CredentialsTest):
    REFUSAL = r"container's endpoint.*403 \(AccessDenied\)"

    def variables(self):
        return {"AWS_CONTAINER_CREDENTIALS_FULL_URI": self.aws.url + "/v1/credentials",
                "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": str(self.folder / "token"),
                "AWS_CONTAINER_AUTHORIZATION_TOKEN": "hush, the file comes first"}

    def test_the_token_may_be_in_a_variable_but_holds_no_line_break(self):
        def join(token):
            return self.join(**self.variables() | {"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": "",
                                                   "AWS_CONTAINER_AUTHORIZATION_TOKEN": token})

        self.upload(join(self.aws.token))
        self.assertIn("character", self.why_not_ready(join(self.aws.token + "\r\nMore: hush")))


class SharedFile(CredentialsTest):
    def renew(self, name, profile):
        keys = self.aws.issue()
        self.write(name, (
            "# renewed by an agent\r\n[other]\r\naws_access_key_id = hush\r\n\r\n"
            f"[ {profile} ] ; ours\r\naws_access_key_id={keys['AccessKeyId']} # a note\r\n"
            f"aws_secret_access_key = {keys['SecretAccessKey']}\r\n"
            f"AWS_SESSION_TOKEN = {keys['Token']}\r\n[last]\r\naws_session_token = hush").encode())

    def test_the_default_profile_is_read_again_when_s3_refuses_it(self):
        self.renew(".aws/credentials", "default")
        service = self.join()
        self.upload(service)
        self.aws.revoke()
        self.renew(".aws/credentials", "default")
        self.upload(service)

    def test_a_named_profile_is_waited_for_and_followed(self):
        self.renew("keys", "default")
        service = self.join(AWS_SHARED_CREDENTIALS_FILE="keys", AWS_PROFILE="renders")
        self.assertIn('the profile "renders"', self.why_not_ready(service))
        self.renew("keys", "renders")
        self.await_ready(service)
        self.write("keys", b"[renders]\n")  # half written
        wait_until(lambda: self.upload(service) or "Keeping the old" in service.logged())
        self.renew("keys", "renders")
        wait_until(lambda: self.upload(service) or self.aws.last_accepted == [*self.aws.issued][-1])
        self.assertEqual(self.refusals, 0)

    def test_with_no_source_each_is_named(self):
        result = self.rasterd("worker", *self.flags(), status=2, env=self.environment())
        self.assertRegex(result.stderr,
                         "AWS_ACCESS_KEY_ID.*AWS_ROLE_ARN.*AWS_PROFILE.*AWS_CONTAINER")
