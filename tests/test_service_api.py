"""The routes, their errors, and what they let out."""

import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_service_fakes import FakeEngine, FakeJob, error_of, metric, receive, send_raw, serving

from editnts.service import static
from editnts.service.logs import JsonFormatter
from editnts.service.requests import SimplifyRequest


@pytest.fixture(scope="module")
def client() -> Iterator[httpx.Client]:
    with serving(FakeEngine(), max_texts=3, max_terms=2, max_body_bytes=200_000) as client:
        yield client


@pytest.mark.parametrize("words", [0, 1, 200, 201, 1000])
def test_a_reply_written_in_pieces_equals_pydantics(client: httpx.Client, words: int) -> None:
    text = 'é"x ' * words
    job = FakeJob(text)
    FakeEngine().edit(job.take(words))
    assert client.post("/simplify", json={"text": text}).text == job.result().model_dump_json()


@pytest.mark.parametrize("texts", [[], ["a b", "", "c " * 300]])
def test_a_batch_equals_its_texts_alone(client: httpx.Client, texts: list[str]) -> None:
    alone = [client.post("/simplify", json={"text": text}).json() for text in texts]
    assert client.post("/simplify/batch", json={"texts": texts}).json() == {"results": alone}


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "application/x-www-form-urlencoded"}])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_any_body_is_read_as_json(client: httpx.Client, headers: dict[str, str], mark: bytes) -> None:
    assert client.post("/simplify", content=mark + b'{"text": "a"}', headers=headers).json()["text"] == "A"


def test_a_whole_number_may_have_a_decimal_point(client: httpx.Client) -> None:
    assert client.post("/simplify", json={"text": "a", "beam_size": 2.0}).status_code == 200
    assert error_of(client.post("/simplify", json={"text": "a", "beam_size": 2.5}))[2] == "beam_size"


@pytest.mark.parametrize(
    "body",
    [b"", b"secret", b'{"text": "secret', b'["secret"]', b'{"text": "secret\xff"}', b"[" * 100_000, b"1" * 5000],
    ids=range(7),
)
def test_bad_json(client: httpx.Client, body: bytes) -> None:
    response = client.post("/simplify", content=body)
    assert error_of(response) == (400, "bad_json", None)
    assert "secret" not in response.text


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"text": ["secret"]}, "text"),
        ({"text": "secret\ud800"}, "text"),
        *(({"weights": {"add": bad}}, "weights.add") for bad in (0, -1, float("nan"), float("inf"), 10**400, "1")),
        ({"weights": {"ad": 1}}, "weights.ad"),
        ({"weights": {"secret\ud800": 1}}, "weights"),
        ({"beam_size": 9}, "beam_size"),
        ({"level": "secret"}, "level"),
        ({"level": "secret\ud800"}, "level"),
        ({"protect": ["secret\ud800"]}, "protect.0"),
        ({"protect": ["a", "b", "c"]}, "protect"),
        ({"glossary": {"secret\ud800": "a"}}, "glossary"),
        ({"glossary": {"secret": "\ud800"}}, "glossary"),
        ({"glossary": {"a": "", "b": "", "c": ""}}, "glossary"),
        ({"beam": 1}, "beam"),
        ({"my secret text": 1}, None),
        ({"secret\ud800": 1}, None),
        ({"text": "secret deep"}, "text"),
    ],
)
def test_a_bad_field_is_named_and_not_quoted(client: httpx.Client, fields: dict[str, Any], field: str | None) -> None:
    response = client.post("/simplify", content=json.dumps({"text": "secret", **fields}))
    assert error_of(response) == (422, "invalid_field", field)
    assert "secret" not in response.text


@pytest.mark.parametrize(("texts", "field"), [(["a", 1], "texts.1"), (["a", "deep"], "texts.1"), ([""] * 4, "texts")])
def test_a_bad_text_in_a_batch_is_named(client: httpx.Client, texts: list[Any], field: str) -> None:
    assert error_of(client.post("/simplify/batch", json={"texts": texts})) == (422, "invalid_field", field)


strings = st.text(st.sampled_from("a \n\0é\ud800\udfff😀"), max_size=4) | st.just("add")
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | strings,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(strings, inner, max_size=2),
    max_leaves=4,
)


@settings(deadline=None)
@given(st.dictionaries(st.sampled_from(list(SimplifyRequest.model_fields)) | strings, values, max_size=2))
def test_no_json_gives_a_500(client: httpx.Client, fields: dict[str, Any]) -> None:
    assert client.post("/simplify", content=json.dumps({"text": "a", **fields})).status_code in (200, 422)


def test_errors_outside_the_routes_have_the_same_shape(client: httpx.Client) -> None:
    assert error_of(client.get("/nowhere")) == (404, "not_found", None)
    response = client.get("/simplify")
    assert error_of(response) == (405, "method_not_allowed", None)
    assert response.headers["Allow"] == "POST"
    status, body = receive(send_raw(client, b"not http\r\n\r\n"))
    assert (status, body["error"]["code"]) == (400, "bad_request")


def test_the_body_limit_is_exact(client: httpx.Client) -> None:
    body = b'{"text": "a"}'.ljust(200_000)
    assert client.post("/simplify", content=body).status_code == 200
    assert error_of(client.post("/simplify", content=body + b" ")) == (413, "body_too_large", None)


@pytest.mark.parametrize(
    "rest",
    [b"Content-Length: 200001\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\nfffff\r\n" + b" " * 200_001],
    ids=["length", "chunked"],
)
def test_a_large_body_is_refused_before_it_ends(client: httpx.Client, rest: bytes) -> None:
    assert receive(send_raw(client, b"POST /simplify HTTP/1.1\r\nHost: x\r\n" + rest))[0] == 413


def test_info_and_openapi_show_the_limits_in_force(client: httpx.Client) -> None:
    info = client.get("/info").json()
    assert (info["model"], info["device"], info["limits"]["max_texts"]) == ("fake-1", "cpu", 3)
    document = client.get("/openapi.json").json()
    body = document["paths"]["/simplify/batch"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert document["components"]["schemas"][body["$ref"].rpartition("/")[2]]["properties"]["texts"]["maxItems"] == 3


def test_metrics_count_what_was_served() -> None:
    with serving(FakeEngine()) as client:
        client.post("/simplify", json={"text": "a b c"})
        client.post("/simplify", json={})
        assert metric(client, 'editnts_sentences_total{status="simplified"}') == 3
        assert metric(client, 'editnts_edits_total{op="KEEP"}') == 3
        assert metric(client, 'editnts_request_duration_seconds_count{route="/simplify"}') == 1
        assert metric(client, 'editnts_requests_total{route="/simplify",status="422"}') == 1
        assert metric(client, 'editnts_rejections_total{code="invalid_field"}') == 1
        assert metric(client, "editnts_queue_requests") == 0


@pytest.mark.parametrize("stage", ["take", "edit", "result"])
def test_user_text_reaches_no_log_or_label(
    client: httpx.Client, caplog: pytest.LogCaptureFixture, monkeypatch: pytest.MonkeyPatch, stage: str
) -> None:
    caplog.set_level(logging.INFO, "editnts.service")
    monkeypatch.setattr(caplog.handler, "formatter", JsonFormatter())
    response = client.post("/simplify?secret", json={"text": f"break-{stage}-secret"}, headers={"X-Request-ID": "r1"})
    client.get("/secret", headers={"X-Request-ID": "a secret"})
    labels = client.get("/metrics").text
    lines = caplog.text.splitlines()

    assert error_of(response) == (500, "internal", None)
    assert response.headers["X-Request-ID"] == "r1"
    failure = next(entry for entry in map(json.loads, lines) if entry["message"] == "request failed")
    assert (failure["request_id"], failure["exceptions"][0]["type"]) == ("r1", "KeyError")
    assert failure["exceptions"][0]["stack"][-1].endswith("in _fail_on")
    assert "secret" not in "".join([*lines, labels, response.text])


def test_api_keys() -> None:
    with serving(FakeEngine(), api_keys="one, two") as client:
        for headers in ({}, {b"X-API-Key": b"on\xe9"}, {b"Authorization": b"Basic one"}, {b"X-API-Key": b""}):
            for response in (
                client.post("/simplify", json={"text": "a"}, headers=headers),
                client.post("/simplify/batch", json={"texts": []}, headers=headers),
                client.get("/info", headers=headers),
            ):
                assert error_of(response) == (401, "unauthorized", None)
        assert client.post("/simplify", json={"text": "a"}, headers={"X-API-Key": "one"}).status_code == 200
        assert "two" not in client.get("/info", headers={"Authorization": "bearer two"}).raise_for_status().text
        assert {client.get(path).status_code for path in ("/health", "/ready", "/metrics")} == {200}


def test_cors_is_off_until_an_origin_is_named(client: httpx.Client) -> None:
    origin, allowed = {"Origin": "https://a.example"}, "Access-Control-Allow-Origin"
    preflight = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type,x-api-key"}
    assert allowed not in client.get("/info", headers=origin).headers
    with serving(FakeEngine(), cors_origins="https://a.example", api_keys="one") as cors:
        assert cors.options("/simplify", headers=origin | preflight).status_code == 200
        assert cors.post("/simplify", headers=origin).headers[allowed] == "https://a.example"
        other = cors.options("/simplify", headers={"Origin": "https://b.example"} | preflight)
        assert error_of(other) == (400, "bad_request", None)


def test_the_house_glossary_lies_under_the_requests() -> None:
    engine = FakeEngine()
    with serving(engine, {"Prior to": "before", "oedema": "swelling"}) as client:
        client.post("/simplify/batch", json={"texts": ["a", "b"], "glossary": {"PRIOR  TO": "ahead of"}})
        client.post("/simplify", json={"text": "a", "level": "light"})
        client.post("/simplify", json={"text": "b", "level": "light"})
    first, second, third, fourth = engine.options[-4:]
    assert first.glossary == {"oedema": "swelling", "PRIOR  TO": "ahead of"}
    assert (third.level, third.glossary) == ("light", {"Prior to": "before", "oedema": "swelling"})
    assert first is second
    assert third is fourth


def test_any_add_on_of_one_browser_can_be_let_in() -> None:
    with serving(FakeEngine(), cors_origins="moz-extension://*") as client:
        for origin, allowed in {"moz-extension://1f-2e": True, "https://a.example": False}.items():
            headers = client.post("/v2/check", data={"text": "a"}, headers={"Origin": origin}).headers
            assert headers.get("Access-Control-Allow-Origin") == (origin if allowed else None)


def test_the_pages_files_need_no_key_and_are_revalidated(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(static, "PAGE", tmp_path / "page")
    static.PAGE.mkdir()
    for name in ("page/index.html", "page/a.js", "page/a.css", "page/a.py", "secret.js"):
        (tmp_path / name).write_text(name)
    with serving(FakeEngine(), api_keys="one") as client:
        for path, kind in {"/": "html", "/page/a.js": "javascript", "/page/a.css": "css"}.items():
            headers = client.get(path).raise_for_status().headers
            assert headers["Content-Type"] == f"text/{kind}; charset=utf-8"
            assert (headers["Cache-Control"], headers["X-Content-Type-Options"]) == ("no-cache", "nosniff")
            policy = headers["Content-Security-Policy"]
            assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
            assert client.get(path, headers={"If-None-Match": headers["ETag"]}).status_code == 304
        assert client.get("/", headers={"If-None-Match": headers["ETag"]}).text == "page/index.html"
        for path in ("/page/secret.js", "/page/..%2Fsecret.js", "/page/a.py", "/page/%00", "/docs/secret.js"):
            assert error_of(client.get(path)) == (404, "not_found", None)
        assert "secret" not in client.get("/metrics").text


def test_the_docs_load_only_the_services_own_files(client: httpx.Client) -> None:
    page = client.get("/docs")
    assert "script-src 'self';" in page.headers["Content-Security-Policy"]
    links = re.findall(r'(?:src|href)="(?!data:)([^"]*)"', page.text)
    assert [link.partition("/")[0] for link in links] == ["docs"] * 3
    assert {client.get(link).status_code for link in links} == {200}
