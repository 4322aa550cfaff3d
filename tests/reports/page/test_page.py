"""The HTML report, in Chromium."""

import pytest
from playwright.sync_api import expect

import whycopy
from tests.reports.page.reading import CHOSEN, GALLERY, lit, places
from tests.support.corpus import NO_COPY, write_files
from tests.support.reading import ONE_COPY, invoke

pytestmark = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def test_the_summary_and_its_chart(open_report):
    page = open_report(GALLERY)
    findings = [each for path in GALLERY.iterdir() for each in whycopy.analyze(path).findings]
    removed = sum(each.cost.copies for each in findings if each.cost and each.fold)
    assert page.locator("#totals strong").all_text_contents() == ["4", "5", str(len(findings)), str(removed)]
    page.get_by_role("button", name="code", exact=True).click()
    assert page.locator(".share .name").all_text_contents() == ["read-after-write", "not-writable", "implicit-copy"]
    widths = [bar.bounding_box()["width"] for bar in page.locator(".share .length").all()]
    assert [192 * width / widths[0] for width in widths] == pytest.approx([192, 16, 8], abs=1)
    page.get_by_role("button", name="file", exact=True).click()
    page.locator(".share", has_text="heads.mlir").click()
    assert places(page) == ["heads.mlir:8", "heads.mlir:7"]
    page.locator("#chips button").click()
    assert len(places(page)) == len(findings)


def test_a_click_lights_up_the_definition_the_write_and_the_read(open_report):
    page = open_report(GALLERY)
    page.locator("#rows tr", has_text="heads.mlir:8").click()
    assert [lit(page, role) for role in ("definition", "write", "read")] == [[(line, "%zeros")] for line in (7, 8, 9)]
    assert page.locator(".arrows > path.control").count() == 0
    page.get_by_role("button", name="fold-available on line 7").click()
    expect(page.locator(CHOSEN)).to_contain_text("heads.mlir:7")


def test_the_paths_are_drawn_between_their_names(open_report):
    page = open_report(GALLERY)
    ends = """path => [0, path.getTotalLength()].map(length => {
        const point = path.getPointAtLength(length).matrixTransform(path.getScreenCTM());
        return [point.x, point.y];
    })"""

    def touches(point, name):
        box = page.locator("mark", has_text=name).first.bounding_box()
        return box["x"] < point[0] < box["x"] + box["width"] and -4 < point[1] - box["y"] < box["height"] + 4

    start, end = page.locator(".arrows > path.alias").evaluate(ends)
    assert touches(start, "%half") and touches(end, "%tried")
    assert page.locator(".arrows > path.control").count() == 2


def test_sorting_and_filtering(open_report):
    page = open_report(GALLERY)
    assert places(page)[:4] == ["probe.mlir:9", "heads.mlir:8", "tables.mlir:3", "tables.mlir:10"]
    page.get_by_role("button", name="Place").click()
    forwards = places(page)
    assert forwards[:3] == ["heads.mlir:7", "heads.mlir:8", "probe.mlir:9"]
    page.get_by_role("button", name="Place").click()
    assert places(page) == forwards[::-1]
    page.locator("#code").select_option("read-after-write")
    assert places(page) == ["probe.mlir:9", "heads.mlir:8"]
    page.locator("#search").fill("MATMUL")
    assert places(page) == ["heads.mlir:8"]
    page.locator("#search").fill("no such thing")
    expect(page.locator("#nothing")).to_have_text("No finding matches.")


def test_a_fold_is_shown_as_a_diff(open_report):
    page = open_report(GALLERY / "tables.mlir")
    page.get_by_role("button", name="Diff: reuse-destination").click()
    while page.locator(".gap").count():
        page.locator(".gap").first.click()
    folded = invoke("fold", "--only", "reuse-destination", GALLERY / "tables.mlir").stdout
    assert page.locator(".line:not(.removed) .text").all_text_contents() == folded.splitlines()
    assert page.locator(".line:not(.added) .text").all_text_contents() == (
        (GALLERY / "tables.mlir").read_text().splitlines()
    )


def test_the_keyboard_alone_is_enough(open_report):
    page = open_report(GALLERY)
    page.keyboard.press("/")
    page.keyboard.type("copy")
    for key, place in [("ArrowDown", "probe.mlir:9"), ("ArrowDown", "heads.mlir:8"), ("Home", "probe.mlir:9")]:
        page.keyboard.press(key)
        expect(page.locator(CHOSEN)).to_be_focused()
        expect(page.locator("#story")).to_contain_text(place)
    page.keyboard.press("Enter")
    expect(page.locator("#detail")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#close")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#rows tr").first).to_be_focused()


def test_the_address_names_a_finding(open_report):
    page = open_report(GALLERY, address="#3")
    expect(page.locator(CHOSEN)).to_contain_text("tables.mlir:3")
    page.locator("#rows tr", has_text="heads.mlir:8").click()
    assert page.url.endswith("#1")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_it_is_switched(open_report, scheme):
    page = open_report(GALLERY, color_scheme=scheme)

    def is_dark():
        red = "body => Number(getComputedStyle(body).backgroundColor.match(/\\d+/)[0])"
        return page.locator("body").evaluate(red) < 128

    assert is_dark() == (scheme == "dark")
    page.locator("#theme").click()
    assert is_dark() != (scheme == "dark")


def test_a_phone_needs_no_sideways_scrolling(open_report):
    page = open_report(GALLERY, viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_text_from_the_input_stays_text(open_report, here):
    markup = "</script><img src=x onerror=alert(1)><!--$data &amp; é"
    mlir = ONE_COPY.replace("@f", f'@"{markup}"').replace("xf32>\n", f'xf32> loc("{markup}":1:2) // {markup}\n', 1)
    write_files(here, {"<b>x.mlir": mlir, "<i>broken.mlir": markup})
    page = open_report(".")
    assert page.locator(".line .text").all_text_contents() == mlir.splitlines()
    assert page.locator("#detail").text_content().count(markup) == 5
    assert places(page)[0] == "<b>x.mlir:2"
    assert page.locator("#problems pre").text_content().startswith("<i>broken.mlir:1:")
    assert page.locator("img, i, #rows b").count() == 0


def test_marks_sit_on_their_names_behind_wide_characters(open_report, here):
    write_files(here, {"a.mlir": ONE_COPY.replace("@f", '@"größe😀"').replace("\n", "\r\n")})
    assert lit(open_report("a.mlir"), "definition") == [(1, "%t")]


def test_only_new_findings(open_report, here):
    write_files(here, {"old.mlir": ONE_COPY})
    invoke("analyze", ".", "--write-baseline", "baseline.json")
    write_files(here, {"new.mlir": ONE_COPY})
    page = open_report(".", "--baseline", "baseline.json")
    page.get_by_label("New only").check()
    assert set(places(page)) == {"new.mlir:2"}


def test_a_report_without_findings(open_report, here):
    write_files(here, {"a.mlir": NO_COPY})
    expect(open_report("a.mlir").locator("#nothing")).to_have_text("There are no findings.")


@pytest.mark.slow
def test_ten_thousand_findings_put_only_a_screenful_in_the_document(open_report, here):
    calls = "".join(f'  "my.op{number}"(%t) : (tensor<4xf32>) -> ()\n' for number in range(10_000))
    write_files(here, {"a.mlir": f"func.func @f(%t: tensor<4xf32>) {{\n{calls}  return\n}}\n"})
    page = open_report("a.mlir")
    assert int(page.locator("#totals strong").nth(2).text_content().replace(",", "")) >= 10_000
    page.locator(CHOSEN).press("End")
    expect(page.locator("#next")).to_be_disabled()
    assert page.locator("*").count() < 2000
    page.locator("#search").fill("my.op7777")
    assert set(places(page)) == {"a.mlir:7779"}
