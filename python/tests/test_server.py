"""The JSON API of a `locute serve` that the tests start."""

import json
import socket
from http.client import HTTPConnection
from typing import Any

import pytest
from conftest import DOG, run


def post(server: str, path: str, body: object, **headers: str) -> tuple[int, Any]:
    connection = HTTPConnection(server)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(
        "POST", path, json.dumps(body), {"Content-Type": "application/json"} | named
    )
    response = connection.getresponse()
    return response.status, json.load(response)


def test_it_listens_on_loopback(server: str) -> None:
    assert server.startswith("127.0.0.1:")


def test_answers_equal_the_commands(server: str, meanings: list[str]) -> None:
    inputs = meanings[:50]
    printed = run(
        "locute", "generate", "-n", "3", "--format", "json", stdin="\n".join(inputs)
    )
    _, body = post(server, "/api/generate", {"inputs": inputs, "options": {"n": 3}})
    assert body["answers"] == list(map(json.loads, printed.stdout.splitlines()))


def test_a_bad_input_costs_no_other(server: str) -> None:
    _, body = post(server, "/api/generate", {"inputs": ["[ [ ]", DOG, "", DOG + DOG]})
    assert [a["status"] for a in body["answers"]] == [
        "invalid",
        "ok",
        "invalid",
        "invalid",
    ]
    assert post(server, "/api/parse", {"inputs": []}) == (200, {"answers": []})


@pytest.mark.parametrize(
    ("status", "path", "options", "headers"),
    [
        (
            200,
            "/api/generate",
            {},
            {"Host": "localhost:1", "Origin": "http://localhost:1"},
        ),
        (200, "/api/generate", {}, {"Host": "[::1]:1"}),
        (403, "/api/generate", {}, {"Host": "other.test"}),
        (403, "/api/generate", {}, {"Origin": "http://other.test"}),
        (403, "/api/generate", {}, {"Origin": "null"}),
        (415, "/api/generate", {}, {"Content_Type": "text/plain"}),
        (413, "/api/generate", {}, {"Content_Length": str(1 << 30)}),
        (413, "/api/generate", {"n": 1 << 40}, {}),
        (400, "/api/generate", {"model": "mine.model"}, {}),
        (400, "/api/generate", {"timeout": -1}, {}),
        (400, "/api/transfer", {}, {}),
        (404, "/Cargo.toml", {}, {}),
    ],
)
def test_guards(
    server: str, status: int, path: str, options: object, headers: dict[str, str]
) -> None:
    found, body = post(server, path, {"inputs": [DOG], "options": options}, **headers)
    assert (found, "error" in body) == (status, status != 200)


def test_a_silent_or_garbled_client_holds_up_no_other(server: str) -> None:
    host, port = server.split(":")
    with socket.create_connection((host, int(port))) as silent:
        silent.sendall(b"POST /api/generate HTTP/1.1\r\n")
        assert post(server, "/api/generate", {"inputs": [DOG]})[0] == 200
        silent.sendall(b"\0 no header\r\n\r\n")
        assert silent.recv(12) == b"HTTP/1.1 400"
