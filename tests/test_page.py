"""The review page, in a real Chromium against a real service."""

import json
import os
import re
import shutil
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from test_service_fakes import PATIENCE_S
from test_service_process import launched

from editnts.model.errors import FileError
from editnts.model.glossary import COLUMNS, read_glossary
from editnts.model.spelling import variety_of

FLAGS = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
COMMAND = "from editnts.cli import main; main()"
KEY = "open-sesame"
REPORT_VIOLATIONS = "addEventListener('securitypolicyviolation', (e) => reportError(`CSP: ${e.violatedDirective}`))"

HARD = "Notify your physician prior to the visit."
PLAIN = "Tell your doctor before the visit."
LONG = (
    "Bring the box of thiopurine and the last note from your own nurse to the ward on the day that you come in to "
    "see us at the end of the week."
)
FRENCH = "Si vous avez besoin de cette lettre en français, veuillez nous appeler."


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `chromium` on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE_S * 1000)
        yield playwright.chromium.launch(executable_path=path, args=FLAGS.split())


@pytest.fixture(scope="module")
def service(chromium):
    with launched(COMMAND, "serve", "--port=0", "--device=cpu", f"--api-keys={KEY}") as (process, client):
        # The service would stop once its log had filled the pipe.
        threading.Thread(target=process.stderr.read, daemon=True).start()
        client.headers["X-API-Key"] = KEY
        yield client


@pytest.fixture(scope="module")
def tab(chromium, service):
    """One for all tests, since a new one costs more than most of them."""
    tab = chromium.new_page(base_url=str(service.base_url), permissions=["clipboard-read", "clipboard-write"])
    tab.add_init_script(REPORT_VIOLATIONS)
    tab.on("dialog", lambda dialog: dialog.accept())
    return tab


@pytest.fixture
def page(tab, service):
    """Every test also shows that no script failed, the policy was kept, and no request left the service."""
    faults, urls = [], []
    listeners = {"pageerror": lambda error: faults.append(error), "request": lambda request: urls.append(request.url)}
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_extra_http_headers({"Authorization": f"Bearer {KEY}"})  # so the page finds the service open
    tab.goto("/")
    yield tab
    tab.unroute_all(behavior="ignoreErrors")
    tab.evaluate("localStorage.clear(), sessionStorage.clear()")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
    origin = re.escape(str(service.base_url).rstrip("/"))
    assert [url for url in urls if not re.match(rf"(blob:)?{origin}/|data:", url)] == []


def ask(service, text, **options):
    return service.post("/simplify", json={"text": text, "alternatives": 3, **options}).json()


def settled(page):
    expect(page.locator("#changes-view:not([hidden]) #tracked:not([aria-busy])")).to_be_attached()


def submit(page, text, format="text"):
    page.fill("#source", text)
    if format != "text":
        page.select_option("#format", format)
    page.click("#simplify")


def simplify(page, text, format="text"):
    submit(page, text, format)
    settled(page)


def change(page, old):
    return page.locator("#tracked [role=button]", has=page.locator("del", has_text=old)).first


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def copied(page):
    settled(page)
    page.evaluate("document.getElementById('toast').replaceChildren(), document.getElementById('copy').click()")
    expect(page.locator("#toast")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def upload(page, selector, name, content):
    page.set_input_files(selector, {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.suggested_filename, download.value.path()


def unfold(page, *titles):
    for title in titles:
        page.locator("summary", has_text=title).click()


def call(page, module, function, cases):
    """Calls one of the page's functions with each list of arguments. An error gives its message."""
    script = """async ([module, name, cases]) => {
        const found = await import(`/page/${module}.js`);
        return cases.map((values) => { try { return found[name](...values) } catch (e) { return e.message } });
    }"""
    return page.evaluate(script, [module, function, cases])


def test_reject_one_change_after_emoji_and_copy(page, service):
    simplify(page, f"Good news 🙂👩‍⚕️. {HARD}")
    assert copied(page) == f"Good news 🙂👩‍⚕️. {PLAIN}"
    change(page, "physician").click()
    page.get_by_role("button", name="Reject", exact=True).click()
    page.get_by_role("button", name="Copy result").click()
    expected = "Good news 🙂👩‍⚕️. Tell your physician before the visit."
    assert copied(page) == expected

    first, now = ask(service, f"Good news 🙂👩‍⚕️. {HARD}")["readability"], ask(service, expected)["readability"]
    assert first["after"] != now["before"]
    expect(page.locator("#grade-before")).to_have_text(f"{first['before']['fkgl']:.1f}")
    expect(page.locator("#grade-now")).to_have_text(f"{now['before']['fkgl']:.1f}")

    page.click("#show-result")
    expect(page.locator("#result")).to_have_value(expected)


def test_copy_works_without_the_clipboard_api(page):
    simplify(page, HARD)
    page.evaluate("window.real = navigator.clipboard, real.writeText('stale'), delete Navigator.prototype.clipboard")
    page.click("#copy")
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert page.evaluate("real.readText()") == PLAIN


def test_the_keyboard_is_enough_and_its_letters_work_only_on_a_change(page):
    page.focus("#source")
    page.keyboard.insert_text(HARD)
    press(page, "Tab", "Tab", "Tab", "Enter")
    expect(change(page, "Notify")).to_be_focused()
    press(page, "a", "r")
    expect(change(page, "prior to")).to_be_focused()
    expect(change(page, "physician")).to_have_accessible_name("Replace “physician” with “doctor”. Rejected.")
    press(page, "u")
    expect(change(page, "physician")).to_be_focused()
    press(page, "ArrowRight", "r", "Tab", "a", "u")
    expect(page.locator("#accept")).to_be_focused()
    expect(page.locator("#tally")).to_have_text("3 changes · 1 accepted · 1 rejected")
    press(page, "Escape", "ArrowLeft", "p")
    expect(page.locator("#tally")).to_contain_text("2 changes")
    expect(page.locator("#tracked [role=button]:focus")).to_have_count(1)
    assert copied(page) == "Tell your physician prior to the visit."


def test_edits_that_lie_apart_fall_together(page):
    text = "Take it prior\nto noon."
    simplify(page, text)
    expect(page.locator("#tracked .change")).to_have_count(2)
    assert copied(page) == "Take it before\nnoon."
    page.locator("#tracked .change").last.click()
    page.click("#reject")
    assert copied(page) == text


def test_an_alternative_or_ones_own_wording_replaces_one_sentence(page, service):
    text = f"🙂 Bring a coat. {HARD} Bring a hat."
    other = ask(service, text)["sentences"][1]["alternatives"][0]["text"]
    assert other != PLAIN
    simplify(page, text)
    press(page, "w")
    page.get_by_role("button", name=f"Alternative {other}").click()
    page.get_by_label("Strong").check()
    assert copied(page) == text.replace(HARD, other)
    page.get_by_label("Write it your own way").fill("Notify us first.")
    page.get_by_role("button", name="Use my wording").click()
    assert copied(page) == text.replace(HARD, "Notify us first.")
    page.get_by_role("button", name="Reset this sentence").click()
    assert copied(page) == ask(service, text, level="strong")["text"]


def test_selected_words_are_protected_and_remembered_but_the_text_is_not(page):
    page.fill("#source", HARD)
    press(page, "Control+Home", "Shift+ArrowRight", "Shift+ArrowRight", "Tab", "Tab", "Enter", "Tab", "Enter")
    assert copied(page) == "Notify your doctor before the visit."
    page.click("#accept-all")
    page.locator("#tracked ins", has_text="doctor").dblclick()
    page.click("#protect-selected")
    assert copied(page) == "Notify your physician before the visit."

    stored = page.evaluate("[...Object.values(localStorage), ...Object.values(sessionStorage)].map(JSON.parse)")
    assert stored == [{"format": 1, "protect": ["physician", "Notify"], "glossary": []}]
    page.reload()
    expect(page.locator("#source")).to_be_empty()
    unfold(page, "Protected words")
    page.get_by_role("button", name="Remove Notify").click()
    simplify(page, HARD)
    assert copied(page) == "Tell your physician before the visit."


def test_lists_of_a_newer_format_are_left_alone(page):
    page.evaluate("""localStorage.setItem('editnts.terms', '{"format":2}')""")
    page.reload()
    unfold(page, "Protected words")
    page.fill("#protect-term", "dose")
    press(page, "Enter")
    expect(page.locator("#unsaved")).to_contain_text("newer editnts")
    assert page.evaluate("localStorage.getItem('editnts.terms')") == '{"format":2}'


def test_the_glossary_applies_and_travels_as_the_commands_file(page):
    simplify(page, HARD)
    unfold(page, "Glossary")
    entries = {"visit": "check-up", "=1+1": '@a, "b"', "café": ""}
    for term, wording in entries.items():
        page.fill("#glossary-term", term)
        page.fill("#glossary-wording", wording)
        press(page, "Enter")
    assert copied(page) == "Tell your doctor before the check-up."
    _, path = downloaded(page, "#glossary-download")
    assert read_glossary(path) == entries
    assert '"\t=1+1","\t@a' in path.read_text(encoding="utf-8")

    page.evaluate("localStorage.clear()")
    page.reload()
    upload(page, "#glossary-file", "house.csv", path.read_bytes())
    expect(page.locator("#glossary-count")).to_have_text("3")
    page.reload()
    simplify(page, "Pay for the visit.")
    assert copied(page) == "Pay for the check-up."


def test_a_glossary_file_reads_as_it_does_for_the_command(page, tmp_path):
    files = [
        "oedema,swelling\nbasically,\n",
        '\ufeffsep=;\r\nOur list\r\n\r\nNote;Plain English;Jargon\r\nx;"new; untried";novel\r\n;;\r\n',
        'A title\n\noedema\t"swelling"\nOedema\tSwelling',
        "term,replacement\n",
        *(f"{name.title()},use\na,b" for name in COLUMNS.left),
        *(f"{name},term\nb,a" for name in COLUMNS.right),
        *("", "a,b\nA,c", "a,b,c", "a\nb,c", ",b", 'a,"b\nc"', "a,b;c", "# editnts glossary 2\na,b", f"a,{'b' * 201}"),
    ]
    for content, found in zip(
        files, call(page, "glossary-file", "readGlossary", [[f, "g"] for f in files]), strict=True
    ):
        (tmp_path / "g.csv").write_bytes(content.encode())
        try:
            assert [list(entry) for entry in read_glossary(tmp_path / "g.csv").items()] == found, content
        except FileError:
            assert str(found).startswith("“g”"), content


def test_weights_move_the_result_and_decisions_survive(page):
    simplify(page, HARD)
    press(page, "a", "r")
    unfold(page, "Fine-tune")
    page.get_by_label("Keep my words").press("End")
    for label in ("Add new words", "Delete words"):
        page.get_by_label(label).press("Home")
    assert copied(page) == "Tell your physician prior to the visit."
    page.click("#reset-weights")
    assert copied(page) == "Tell your physician before the visit."
    page.click("#show-source")
    simplify(page, f"Bring a coat. {HARD}")
    assert copied(page) == "Bring a coat. Tell your physician before the visit."


def test_a_decision_stays_with_its_copy_of_a_repeated_sentence(page):
    kept = "Tell your physician before the visit."
    simplify(page, f"{HARD} Bring a coat. {HARD}")
    press(page, "End", "ArrowLeft", "r")
    for text, expected in [
        (f"{HARD} Bring a hat. {HARD} Bring a coat. {HARD}", f"{PLAIN} Bring a hat. {PLAIN} Bring a coat. {kept}"),
        (f"Bring a coat. {HARD} Bring a bag.", f"Bring a coat. {kept} Bring a bag."),
    ]:
        page.click("#show-source")
        simplify(page, text)
        assert copied(page) == expected


def test_a_glossary_entry_that_a_decision_holds_off_is_pointed_out(page):
    simplify(page, HARD)
    change(page, "physician").press("r")
    unfold(page, "Glossary")
    page.fill("#glossary-term", "physician")
    page.fill("#glossary-wording", "nurse")
    press(page, "Enter")
    expect(page.locator("#toast")).to_contain_text("keep the glossary out of 1 sentence, from “Notify your")
    assert copied(page) == "Tell your physician before the visit."
    unfold(page, "this sentence")
    page.click("#reset-sentence")
    assert copied(page) == "Tell your nurse before the visit."


def test_a_run_cancelled_before_it_is_sent_leaves_no_progress_and_copying_warns(page):
    simplify(page, HARD)
    page.evaluate("""async () => {
        document.querySelector("[value=light]").click();
        document.getElementById("cancel").click();
        await new Promise((resolve) => setTimeout(resolve, 300));
    }""")
    assert page.get_attribute("#tracked", "aria-busy") is None
    assert copied(page) == PLAIN
    expect(page.locator("#toast")).to_contain_text("from your earlier settings")


def test_ones_own_wording_keeps_the_line_ends_of_its_sentence(page):
    content = b"Rest.\r\n\r\nTake it prior to noon and\nthen rest.\n"
    upload(page, "#file", "mixed.txt", content)
    settled(page)
    change(page, "prior to").press("w")
    page.get_by_label("Write it your own way").fill("Take it by noon and\nthen rest.")
    page.get_by_role("button", name="Use my wording").click()
    assert downloaded(page, "#download")[1].read_bytes() == content.replace(b"prior to", b"by")


def test_a_late_reply_never_replaces_a_newer_one(page):
    simplify(page, HARD)
    # Even a request that ignores its abort signal.
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (url, options) => {
            window.fetch = real;
            const body = await (await real(url, { ...options, signal: null })).json();
            document.body.id = "held";
            await new Promise((resolve) => (window.release = resolve));
            return { ok: true, json: async () => body };
        };
    }""")
    page.get_by_label("Strong").check()
    expect(page.locator("#held")).to_be_attached()
    change(page, "physician").press("p")
    settled(page)
    page.evaluate("release()")
    assert copied(page) == "Tell your physician before the visit."


def test_what_is_still_hard_and_what_was_left_alone(page):
    simplify(page, f"🙂 {LONG}\n\n{FRENCH}")
    expect(page.locator("#tracked .hard")).to_have_text("thiopurine")
    expect(page.locator("#hard-list small")).to_have_text(["long sentence", "hard word"])
    unfold(page, "Sentences left alone")
    page.get_by_role("button", name="not English").click()
    expect(page.locator("#inspector-text")).to_contain_text("does not look like English")
    page.get_by_role("button", name="long sentence").click()
    page.get_by_label("Write it your own way").fill("Bring your thiopurine. Bring the note too.")
    page.get_by_role("button", name="Use my wording").click()
    expect(page.locator("#hard-list small")).to_have_text(["hard word"])
    page.click("#undo")
    page.get_by_role("button", name="hard word").click()
    page.get_by_label("Replace it everywhere with").fill("pills")
    press(page, "Enter")
    assert "box of pills and" in copied(page)
    expect(page.locator("#tracked .hard")).to_have_count(0)


def test_a_file_comes_back_with_its_bom_line_ends_and_extension(page):
    content = f"\ufeff# Visits 🙂\r\n\r\n{HARD}\n\n~~~\r{HARD}\r\n~~~\r\n"
    upload(page, "#file", "Leaflet.v2.MD", content.encode())
    settled(page)
    name, path = downloaded(page, "#download")
    assert (name, path.read_bytes()) == ("Leaflet.v2-plain.MD", content.replace(HARD, PLAIN, 1).encode())
    page.click("#reject-all")
    assert downloaded(page, "#download")[1].read_bytes() == content.encode()
    page.click("#show-source")
    simplify(page, "Take it prior to noon.\n\nRest.\n")
    assert downloaded(page, "#download")[1].read_bytes() == "\ufeffTake it before noon.\r\n\r\nRest.\r\n".encode()


def test_a_file_that_cannot_be_used_is_named_and_changes_nothing(page):
    page.fill("#source", HARD)
    for name, content, cause in [
        ("latin.txt", "café".encode("cp1252"), "is not UTF-8"),
        ("wide.txt", "Rest.".encode("utf-16-le"), "is not UTF-8"),
        ("big.txt", b"a" * 2_000_001, "is too big"),
        ("letter.docx", b"PK", "is not a .txt, .md or .html file"),
        ("blank.md", b"\xef\xbb\xbf\r\n", "is empty"),
    ]:
        upload(page, "#file", name, content)
        expect(page.get_by_role("alert")).to_contain_text(f"“{name}” {cause}")
    expect(page.locator("#source")).to_have_value(HARD)


def test_markup_is_shown_as_text_and_never_run(page):
    markup = f'<script>window.ran = 1</script><p>{HARD} <img src="x" onerror="window.ran = 1"></p>'
    simplify(page, markup, "html")
    press(page, "w")
    expect(page.locator("#tracked")).to_contain_text("<script>window.ran = 1</script>")
    assert page.locator("main :is(script, img)").count() == 0
    assert page.evaluate("window.ran") is None
    assert copied(page) == markup.replace(HARD, PLAIN)


def test_the_key_is_asked_for_until_it_is_right(page):
    page.set_extra_http_headers({})
    submit(page, HARD)
    page.get_by_role("button", name="Not now").click()
    expect(page.get_by_role("alert")).to_contain_text("needs an API key")
    page.click("#retry")
    page.get_by_label("API key").fill("wrong 🔑")
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("not accepted")
    page.get_by_label("API key").fill(KEY)
    press(page, "Enter")
    assert copied(page) == PLAIN


def test_errors_are_explained(page):
    alert = page.get_by_role("alert")
    submit(page, "<div>" * 201, "html")
    expect(alert).to_contain_text(re.compile("could not use your text: .*200"))
    upload(page, "#file", "wide.html", b"<!--%b-->" % ((b"a" * 63 + b"\n") * 2**14))
    expect(alert).to_contain_text("takes at most 1 MB at once")

    page.route("**/simplify", lambda route: route.abort(), times=1)
    submit(page, HARD)
    expect(alert).to_contain_text("cannot be reached")
    page.route("**/simplify", lambda route: route.fulfill(status=413, body="<h1>From a proxy</h1>"), times=1)
    page.click("#retry")
    expect(alert).to_contain_text("more than the service takes")
    busy = {"status": 429, "headers": {"Retry-After": "1"}, "json": {"error": {"code": "queue_full"}}}
    page.route("**/simplify", lambda route: route.fulfill(**busy), times=1)
    page.click("#simplify")
    assert copied(page) == PLAIN
    expect(page.locator("#working-text")).to_have_text("The service is busy. Trying again in 1 second.")


def test_a_long_document_shows_progress_can_be_cancelled_and_reads_as_a_whole(page, service):
    # Only the start shows that the spelling is British, and a cut inside the fence would expose its code.
    fence = "```\n" + f"{HARD}\n\n" * 600 + "```"
    text = f"The colour 🙂 is grey.\n\n{fence}\n\n{HARD}\n"
    requests = []

    def hold_the_second(route):
        requests.append(route.request.post_data_json)
        if len(requests) != 2:
            route.continue_()

    page.route("**/simplify", hold_the_second)
    upload(page, "#file", "long.md", text.encode())
    expect(page.locator("#working")).to_contain_text("99% done")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_have_text("Cancelled.")
    page.click("#retry")
    whole = ask(service, text, format="markdown")
    assert copied(page) == whole["text"]
    assert variety_of(requests[1]["text"]) == variety_of(text) == "uk" != variety_of(text[-100:])
    for when, name in (("before", "before"), ("after", "now")):
        expect(page.locator(f"#grade-{name}")).to_have_text(f"{whole['readability'][when]['fkgl']:.1f}")


def test_a_document_is_cut_only_where_nothing_reaches_across(page):
    start = "word " * 4001
    cases = [
        (f"{start}\nwrapped\r\n\r\n", "Next", "text"),
        (f"{start}\n", "Next", "lines"),
        (f"- {start}\n\n  more\n\n- item\n\n", "Next", "markdown"),
        (f"````\n{start}\n```\n\ncode\n````\n\n", "# Next", "markdown"),
        (f"---\na: {start}\n\nb: c\n---\n\n", "Next", "markdown"),
        (f"{start}[a]\n\nNext\n\n[a]: /url", "", "markdown"),
        (f"<div translate='no'>\n\n{start}\n\nNext\n\n</div>", "", "markdown"),
        (f"<p>{start}\n\nNext</p>", "", "html"),
    ]
    found = call(page, "parts", "partsOf", [[first + second, format] for first, second, format in cases])
    assert [[part["start"] for part in parts[1:]] for parts in found] == [[len(a)] if b else [] for a, b, _ in cases]


def test_of_thousands_of_changes_only_those_near_the_screen_are_drawn(page, service):
    line, count = f"{HARD}\n", 1000
    one = ask(service, line, alternatives=0)

    def repeated(items):
        step = {"start": len(line), "end": len(line), "change": len(one["edits"])}
        return [
            item | {name: item[name] + i * step[name] for name in step if name in item}
            for i in range(count)
            for item in items
        ]

    reply = json.dumps(one | {"edits": repeated(one["edits"]), "sentences": repeated(one["sentences"])})
    page.route("**/simplify", lambda route: route.fulfill(body=reply))
    upload(page, "#file", "many.txt", (line * count).encode())
    settled(page)
    press(page, "End", "r")
    expect(page.locator("#inspector-title")).to_have_text("Change 3,000 of 3,000 · Rejected")
    expect(page.locator("#tracked .rejected")).to_be_in_viewport()
    assert page.locator("#tracked .change").count() < 1500
    assert copied(page) == f"{PLAIN}\n" * (count - 1) + "Tell your doctor prior to the visit.\n"


def test_the_api_docs_work_under_their_policy(page):
    page.goto("/docs")
    expect(page.get_by_text("/simplify/batch").first).to_be_visible()


def test_axe_finds_nothing_serious_in_light_dark_and_phone_views(page):
    def serious():
        violations = Axe().run(page, options={"rules": {"target-size": {"enabled": True}}}).response["violations"]
        found = (v for v in violations if v["impact"] in ("serious", "critical"))
        return [(v["id"], node["target"], node["failureSummary"]) for v in found for node in v["nodes"]]

    assert serious() == []
    simplify(page, f"{HARD} {HARD}\n\n{LONG}\n\n{FRENCH}")
    press(page, "a", "r", "p")
    settled(page)
    page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
    desktop = page.viewport_size
    for scheme, size in (("dark", desktop), ("light", {"width": 320, "height": 640}), ("light", desktop)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        assert serious() == []
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        assert page.locator("#inspector").evaluate("(panel) => panel.scrollWidth - panel.clientWidth") == 0
