"""LanguageTool's HTTP API, over the shipped model. A house glossary makes changes that no new model will drop."""

import json
from itertools import pairwise

import pytest
from language_tool_python import LanguageTool
from language_tool_python.exceptions import LanguageToolError
from test_service_fakes import FakeEngine, serving

from editnts.model.result import Edit
from editnts.model.suggestions import suggestions

HOUSE = {"oedema": "swelling", "basically": "", "blue skies ahead": "good times"}


@pytest.fixture(scope="module")
def client(simplifier):
    with serving(simplifier._engine, HOUSE) as client:
        yield client


@pytest.fixture
def tool(client, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with LanguageTool("en-GB", remote_server=str(client.base_url)) as tool:
        yield tool


def matches(client, **form):
    return client.post("/v2/check", data=form).raise_for_status().json()["matches"]


def cut(text, offset, length):
    return text.encode("utf-16-le")[2 * offset : 2 * (offset + length)].decode("utf-16-le")


def shown(text, found):
    return [(cut(text, match["offset"], match["length"]), match["replacements"][0]["value"]) for match in found]


@pytest.mark.parametrize(
    "text",
    [
        "Discontinue the medication prior to the procedure, as an oedema may commence.",
        "😀 We utilize oedema 👩‍👩‍👧 charts 😀😀 in order to demonstrate oedema.",
        "Oedema\r\n\r\nBasically, we will see blue\r\nskies ahead prior to\r\nthe end.\r\n\r\n- 😀 Oedema & 5% + é",
        "The oedema is listed in the report that the committee published last year; additional tests are required "
        "before the patient (who is basically well) can commence the treatment, and the nurse will notify you.",
    ],
)
@pytest.mark.parametrize("level", ["standard", "strong"])
def test_the_real_client_gets_the_text_of_simplify(client, tool, text, level):
    tool.picky = level == "strong"
    result = client.post("/simplify", json={"text": text, "level": level}).json()
    assert tool.correct(text) == result["text"] != text
    found = matches(client, text=text, level="picky" if tool.picky else "default")
    assert len(found) == len({edit["change"] for edit in result["edits"] if "change" in edit})
    assert all(one["offset"] + one["length"] <= other["offset"] for one, other in pairwise(found))


def test_the_real_client_can_show_an_error(tool):
    tool.enabled_rules_only = True
    with pytest.raises(LanguageToolError, match="Error: enabledOnly: needs enabledRules"):
        tool.check("Oedema.")


def test_a_match_has_its_context_and_sentence(client):
    text = "Rest at home for a week or two, if you can.\nThe 😀 oedema is mild. Call us."
    (match,) = matches(client, text=text)
    assert (match["offset"], match["length"], match["message"]) == (51, 6, 'Replace "oedema" with "swelling".')
    assert match["sentence"] == "The 😀 oedema is mild."
    assert match["context"]["text"] == "...me for a week or two, if you can. The 😀 oedema is mild. Call us."
    assert cut(**match["context"]) == "oedema"


def test_a_huge_sentence_is_not_repeated_in_every_match(client):
    found = matches(client, text="oedema and " * 400)  # long enough to be read off the event loop
    assert (len(found), max(len(match["sentence"]) for match in found)) == (400, 606)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["The ", ("<b a='😀 oedema'>", ""), "oed", "ema", ("</b>", ""), " is mild."], [("oedema", "swelling")]),
        (["It is", ("<br>", "\n\n"), "Oedema is mild."], [("Oedema", "Swelling")]),
        (["We see blue ", ("<i>", ""), "skies ahead", ("</i>", ""), " and oedema."], [("oedema", "swelling")]),
        (["We see blue", ("&nbsp;", " "), "skies ahead."], []),
        (["The ", ("`x`", "oedema"), " is mild."], []),
        (["It is", ("**", ""), " basically", ("**", ""), "."], []),
        ([], []),
    ],
)
def test_a_match_never_takes_markup(client, parts, expected):
    annotation = [{"text": p} if isinstance(p, str) else {"markup": p[0], "interpretAs": p[1]} for p in parts]
    source = "".join(part if isinstance(part, str) else part[0] for part in parts)
    assert shown(source, matches(client, data=json.dumps({"annotation": annotation}))) == expected


@pytest.mark.parametrize(
    ("form", "rules"),
    [
        ({"useragent": "webextension", "mode": "allButTextLevelOnly", "language": "en-us"}, "REPLACE DELETE"),
        ({"mode": "textLevelOnly"}, ""),
        ({"disabledRules": "WHITESPACE_RULE, EDITNTS_DELETE"}, "REPLACE"),
        ({"disabledCategories": "PLAIN_ENGLISH"}, ""),
        ({"disabledCategories": "PLAIN_ENGLISH", "enabledRules": "EDITNTS_DELETE"}, "DELETE"),
        ({"enabledOnly": "true", "enabledRules": "EDITNTS_DELETE"}, "DELETE"),
        ({"enabledOnly": "true", "enabledCategories": "TYPOS"}, ""),
        ({"enabledOnly": "true", "enabledCategories": "PLAIN_ENGLISH"}, "REPLACE DELETE"),
    ],
)
def test_rules_can_be_chosen(client, form, rules):
    found = matches(client, data='{"text": "The oedema is basically mild.", "metaData": {}}', **form)
    assert [match["rule"]["id"].removeprefix("EDITNTS_") for match in found] == rules.split()


def test_auto_takes_the_preferred_english_and_leaves_other_languages_alone(client):
    form = {"text": "Der Hund ist nicht mit uns nach Hause gegangen.", "preferredVariants": "de-DE,en-GB"}
    reply = client.post("/v2/check", params=form).json()
    assert reply["language"]["detectedLanguage"] == {"name": "English (GB)", "code": "en-GB", "confidence": 0}
    assert reply["matches"] == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"text": "secret"}', "either text or data"),
        (b"text=secret&data={}", "either text or data"),
        (b"text=secret%FF", "not UTF-8"),
        (b"text=secret" + b"&a" * 100, "over 100 fields"),
        (b"text=a&language=secret", "only English"),
        (b"data=secret", "data: Invalid JSON"),
        (b'data={"text": "secret\\ud800"}', "data: Invalid JSON"),
        (b'data={"secret": 1}', "data: needs either"),
        (b'data={"annotation": [{"text": ["secret"]}]}', "data.annotation.0.text"),
        (b'data={"annotation": [{"text": "secret", "markup": "b"}]}', "data.annotation.0: needs"),
    ],
)
def test_a_bad_form_is_explained_in_plain_text(client, body, cause):
    response = client.post("/v2/check", content=body)
    assert (response.status_code, response.headers["Content-Type"]) == (400, "text/plain; charset=utf-8")
    assert cause in response.text
    assert "secret" not in response.text


def test_keys_and_limits_are_those_of_simplify():
    with serving(FakeEngine(), api_keys="one", max_body_bytes=1000, max_queue_bytes=500) as client:
        forms = [{}, {"apiKey": "oné😀"}, {"apiKey": "one", "username": "me"}]
        forms += [{"apiKey": "one", "text": "a" * size} for size in (600, 1000)]
        statuses = [client.post("/v2/check", data={"text": "a", **form}).status_code for form in forms]
        assert statuses == [401, 401, 200, 413, 413]
        assert client.post("/v2/check", data={"text": "a"}, headers={"X-API-Key": "one"}).status_code == 200
        assert {"name": "English (GB)", "code": "en", "longCode": "en-GB"} in client.get("/v2/languages").json()


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        ("-0 a|+0 b|=  c |-0 d|=  e |-1 f", [(0, "a c d", "b c ", "replace"), (8, "f", "", "delete")]),
        ("-0 a|=  |-1 b|=  |-0 c|=  |-1 d|+1 e|+2 !", [(0, "a b c d", "   e", "replace"), (7, "", "!", "replace")]),
        ("= We go|+0  on|= .", [(3, "go", "go on", "replace")]),
        ("+0 So |= we go", [(0, "we", "So we", "replace")]),
        ("= Go|-0 ; we|+0 . We", [(2, "; we", ". We", "split")]),
        ("-0 Basically, we|+0 We", [(0, "Basically, we", "We", "delete")]),
    ],
)
def test_each_change_is_one_span_unless_changes_interleave(trace, expected):
    edits, text = [], ""
    for step in trace.split("|"):
        mark, _, words = step.partition(" ")
        op, start = {"=": "KEEP", "-": "DELETE", "+": "ADD"}[mark[0]], len(text)
        text += words * (op != "ADD")
        edits.append(Edit(op=op, text=words, start=start, end=len(text), change=int(mark[1]) if mark[1:] else None))
    assert [(*found, found.action) for found in suggestions(text, edits)] == expected
