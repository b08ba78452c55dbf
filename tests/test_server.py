"""The API and its guards, on a real server."""

import re
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from benches import served
from conftest import exported, run

import karum
from karum.web.app import make_app

TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with served("--corpus", tmp_path_factory.mktemp("served") / "karum.db") as address:
        yield address


def test_it_listens_on_loopback_and_its_page_needs_nothing_from_elsewhere(url):
    assert url.startswith("http://127.0.0.1:")
    page = requests.get(url)
    assert page.ok and page.headers["content-security-policy"].startswith("default-src 'self'")
    assert requests.get(url, headers={"host": "localhost:9"}).ok


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.test"},
        {"host": "localhost.example.test:80"},
        {"origin": "http://example.test"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(url, headers):
    reply = requests.post(f"{url}api/corrections", json={"source": "a-dí-in", "translation": "No."}, headers=headers)
    assert reply.status_code == requests.get(f"{url}api/status", headers=headers).status_code == 403
    assert requests.get(f"{url}api/status").json()["corrections"] == 0


@pytest.mark.parametrize(
    ("path", "options", "status", "message"),
    [
        ("translate", {"data": '{"text": "a-na"}'}, 415, "application/json"),
        ("translate", {"data": "{", "headers": {"content-type": "application/json"}}, 400, "Invalid JSON"),
        ("translate", {"json": {"txt": "a-na"}}, 400, "txt"),
        ("translate", {"json": {"text": "\ud800"}}, 400, "Invalid JSON"),
        ("translate", {"json": {"text": "a-na\n\n" * 10_001}}, 400, "10,000"),
        ("translate", {"json": {"text": "a-na", "breaks": [[0], [0]]}}, 400, "2 tablets"),
        ("export", {"json": {"text": "a-na", "format": "pdf"}}, 400, "atf, csv, html"),
        ("corrections", {"json": {"source": "[...]", "translation": "Lost."}}, 400, "no transliteration"),
        ("corrections/undo", {"json": {"id": 10**30}}, 400, "id"),
        ("review/tablets", {"json": {"edition": 5, "verdict": "accept"}}, 409, "has changed"),
        ("import", {"files": {"file": ("a.pdf", b"%PDF")}}, 400, "karum mine"),
        ("nothing", {"json": {}}, 404, "Not Found"),
    ],
)
def test_a_bad_request_gets_a_message(url, path, options, status, message):
    reply = requests.post(f"{url}api/{path}", **options)
    assert reply.status_code == status and message in reply.json()["error"]


def test_a_request_that_is_given_up_leaves_no_traceback(url):
    """The fixture reads the server's messages when it stops."""
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", "/api/translate", "{", {"content-type": "application/json", "content-length": "500"})
    connection.close()
    assert requests.get(f"{url}api/status").ok


def test_the_api_page_lists_every_route_and_its_example_is_true(url):
    page = (Path(__file__).parent.parent / "docs/api.md").read_text(encoding="utf-8")
    routes = {(*(each.methods - {"HEAD"}), f"/api{each.path}") for each in make_app(karum.Workbench()).routes[0].routes}
    assert set(re.findall(r"^\| `(GET|POST) (\S+)`", page, re.MULTILINE)) == routes
    (tablet,) = requests.post(f"{url}api/translate", json={"text": "2 ma-na KÙ.BABBAR a-dí-in"}).json()["tablets"]
    assert all(f"`{key}`" in page for key in [*tablet, *tablet["sentences"][0]])


def test_any_other_address_needs_the_token():
    with served("--host", "0.0.0.0") as printed:
        port, token = re.search(r":(\d+)/\?token=(.{20,})", printed).groups()
        url = f"http://127.0.0.1:{port}/"
        for path in ("", "api/status", "?token=wrong", f"api/status?token={token}"):
            assert requests.get(url + path).status_code == 401
        bearer = {"authorization": f"Bearer {token}"}
        assert requests.get(f"{url}api/status", headers=bearer | {"host": "lab.example.test"}).ok
        assert requests.get(f"{url}api/status", headers=bearer | {"origin": "http://example.test"}).status_code == 403
        with requests.Session() as browser:
            assert browser.get(f"{url}?token={token}").url == url and browser.get(f"{url}api/status").ok


def test_what_cannot_be_served_is_said_at_once(url):
    assert "--port" in run("serve", "--port", url.rstrip("/").rpartition(":")[2], code=2).stderr
    Path("karum.db").write_text("This is no corpus at all.")
    assert "not a karum corpus" in run("serve", code=2).stderr


def test_twenty_clients_lose_no_edit_though_the_corpus_is_new():
    def client(number):
        with requests.Session() as session:
            session.headers["authorization"] = f"Bearer {TOKEN}"
            replies = [
                session.post(f"{url}api/corrections", json={"source": source, "translation": f"By client {number}."})
                for source in (f"{number} GÍN KÙ.BABBAR", "IGI ku-li-a")
            ]
            replies.append(session.post(f"{url}api/translate", json={"text": "IGI ku-li-a"}))
            replies.append(session.get(f"{url}api/search", params={"query": f"client {number}"}))
        assert [each.status_code for each in replies] == [200] * 4 and replies[3].json()["hits"]

    with served(KARUM_TOKEN=TOKEN) as printed, ThreadPoolExecutor(20) as clients:
        url = printed.partition("?")[0]
        list(clients.map(client, range(1, 21)))
    (sheet,) = karum.Workbench().translate("IGI ku-li-a")
    assert len({each.translation for each in sheet.sentences[0].history}) == 20 and len(exported()) == 21
