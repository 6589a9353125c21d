"""What the console's server gives, and to whom."""

import http.client
import json
import socket
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest
from support import demo_pipeline, looking_at

from nico_gaze.console import state
from nico_gaze.console.console import Console
from nico_gaze.console.controls import CONTROL_NAMES
from nico_gaze.errors import GazeError


class Served:
    def __init__(self, pipeline, console, folder):
        address = urlsplit(console.address)
        self.pipeline, self.folder, self.port = pipeline, folder, address.port
        (self.token,) = parse_qs(address.query)["token"]

    def ask(self, path, body=None, token=None, **headers):
        headers["Authorization"] = f"token {self.token if token is None else token}"
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    with closing(demo_pipeline()) as pipeline, Console.of(pipeline, 0, folder / "study", folder / "lab") as console:
        pipeline.workspace_file = None  # so that no control can write into the demo
        yield Served(pipeline, console, folder)


@pytest.mark.parametrize("token", ["", "0" * 48, "é"])
def test_only_the_bare_page_comes_without_the_token(served, token):
    assert [served.ask(path, token=token)[0] for path in ("/", "/page/main.js")] == [200, 200]
    for path in ("/api/state?picture", "/api/results", "/sheet.pdf", "/report/x/report.html", "/other"):
        assert served.ask(path, token=token)[0] == 403, path
    assert {served.ask(f"/api/{name}", "{}", token)[0] for name in CONTROL_NAMES} == {403}
    assert served.pipeline.recorder.folder is None


def test_another_host_or_origin_is_refused_even_with_the_token(served):
    own = f"127.0.0.1:{served.port}"
    for host in ("lab.example", f"lab.example:{served.port}", "localhost.example", "localhost:1@lab.example", ""):
        assert {served.ask(path, Host=host)[0] for path in ("/", "/api/state")} == {403}, host
    for origin in ("http://lab.example", "null", "http://127.0.0.1:1", f"https://{own}"):
        assert served.ask("/api/start_recording", "{}", Origin=origin)[0] == 403, origin
    assert served.ask("/api/state", Origin=f"http://{own}")[0] == 200
    assert served.ask("/api/state", Host="localhost:9000", Origin="http://localhost:9000")[0] == 200  # a tunnel


def test_it_listens_on_the_loopback_address_alone(served):
    with socket.socket() as other:
        other.bind(("127.0.0.2", served.port))  # which a listener on all addresses would forbid
    with pytest.raises(GazeError, match=f"cannot listen on port {served.port}"):
        Console.of(served.pipeline, served.port)


def test_no_name_leads_to_another_file(served):
    (served.folder / "secret.txt").write_text("secret")
    for name in ("../../secret.txt", "..%2F..%2Fsecret.txt", served.folder / "secret.txt", "../server.py", "%00"):
        for place in (f"/report/{served.token}", "/page"):
            assert served.ask(f"{place}/{name}")[0] in (400, 404), name


@pytest.mark.parametrize(
    ("control", "body", "words"),
    [
        ("lock", '{"code": " ", "id": 1}', "type the participant's code"),
        ("lock", '{"code": "P1", "id": 99}', "nobody has the id 99"),
        ("lock", '{"code": "P1"', "Invalid JSON"),
        ("place_seat", '{"point": [NaN, 0]}', "finite"),
        ("start_recording", '{"folder": "/elsewhere"}', "folder: Unexpected"),
        ("start_trial", "{}", "start recording first"),
    ],
)
def test_a_refusal_gives_its_reason(served, control, body, words):
    status, answer = served.ask(f"/api/{control}", body)
    assert status == 400
    assert words in json.loads(answer)["refusal"]


def test_a_picture_is_drawn_only_for_a_page_that_asks_for_it(served, monkeypatch):
    drawn = []
    monkeypatch.setattr(state, "picture_view", lambda _, result: drawn.append(result.stamp))
    for stamp in (0.0, 0.1, 0.2):
        served.pipeline.process(looking_at("robot"), stamp)
    served.ask("/api/state")
    assert drawn == []
    served.pipeline.process(looking_at("robot"), 0.3)
    served.ask("/api/state?picture")
    assert drawn == [0.3]
