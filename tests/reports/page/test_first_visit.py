"""What a new user tries on the page, in Chromium and in Firefox."""

import re

import pytest
from playwright.sync_api import expect

import whycopy
from tests.reports.page.reading import CHOSEN, GALLERY, in_view, lit, places
from tests.support.corpus import write_files
from tests.support.reading import FIXTURES, ONE_COPY

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
LAYERS = FIXTURES / "layers.mlir"
LAPTOP = {"width": 1280, "height": 720}
TYPE = "tensor<12x128x128xf32>"
FORMULA = "4 B \N{MULTIPLICATION SIGN} dim(%t, 0)"


def network(layers):
    """Layers that start from one fill, on lines as long and as far apart as those of an imported model."""
    maps = ", ".join(["affine_map<(d0, d1, d2) -> (d0, d1, d2)>"] * 3)
    text = f"func.func @net(%x0: {TYPE}, %w: {TYPE}, %z: f32) -> {TYPE} {{\n  %empty = tensor.empty() : {TYPE}\n"
    text += f"  %zeros = linalg.fill ins(%z : f32) outs(%empty : {TYPE}) -> {TYPE}\n"
    for layer in range(layers):
        text += "".join(f"  %c{layer}_{number} = arith.constant {number} : index\n" for number in range(30))
        text += (
            f'  %x{layer + 1} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel", '
            f'"parallel"]}} ins(%x{layer}, %w : {TYPE}, {TYPE}) outs(%zeros : {TYPE}) {{\n'
            "  ^bb0(%a: f32, %b: f32, %sum: f32):\n    %r = math.fma %a, %b, %sum : f32\n    linalg.yield %r : f32\n"
            f"  }} -> {TYPE}\n"
        )
    return f"{text}  return %x{layers} : {TYPE}\n}}\n"


def tiles(page):
    return page.locator("#totals strong").all_text_contents()


def test_a_file_that_does_not_parse_comes_first(open_report, here):
    write_files(here, {"a.mlir": ONE_COPY, "b.mlir": "\nfunc.func @f( {"})
    page = open_report(".")
    error = page.locator("#problems pre")
    assert in_view(error) and error.text_content().startswith("b.mlir:2:15: error: ")
    assert error.bounding_box()["y"] < page.locator("#totals").bounding_box()["y"]
    expect(page.locator("#totals")).to_contain_text("1 error")


def test_the_definition_the_write_and_the_read_are_in_view_together(open_report, here):
    write_files(here, {"a.mlir": network(4)})
    page = open_report("a.mlir", viewport=LAPTOP)
    page.locator("#rows tr", has_text="a.mlir:69").click()
    roles = ("definition", "write", "read")
    assert [lit(page, role) for role in roles] == [[(line, "%zeros")] for line in (3, 69, 104)]
    assert all(in_view(page.locator(f"mark.{role}")) and in_view(page.locator(f".label.{role}")) for role in roles)
    page.get_by_role("button", name="show 34 lines").click()
    expect(page.locator('[data-line="80"]')).to_contain_text("arith.constant")


def test_filters_hold_together_and_the_tiles_and_the_chart_follow(open_report):
    page = open_report(GALLERY)
    page.get_by_role("button", name="code", exact=True).click()
    page.locator(".share", has_text="read-after-write").click()
    page.get_by_role("button", name="file", exact=True).click()
    assert page.locator(".share .name").all_text_contents() == ["probe.mlir", "heads.mlir"]
    page.locator(".share", has_text="heads.mlir").click()
    assert (places(page), tiles(page)[:3]) == (["heads.mlir:8"], ["1", "1", "1"])
    page.locator("#code").select_option("")
    page.locator("#severity").select_option("note")
    assert (places(page), tiles(page)[:3]) == (["heads.mlir:7"], ["0", "0", "1"])
    page.locator("#severity").select_option("")
    page.get_by_role("button", name="cause", exact=True).click()
    page.locator(".share", has_text="%zeros").click()
    assert (places(page), page.locator("#chips button").count()) == (["heads.mlir:8"], 2)


def test_back_returns_to_the_earlier_finding(open_report):
    page = open_report(GALLERY)
    for place in ("heads.mlir:8", "tables.mlir:3"):
        page.locator("#rows tr", has_text=place).first.click()
    page.evaluate("history.back()")
    expect(page.locator("#story")).to_contain_text("heads.mlir:8")
    expect(page.locator(CHOSEN)).to_contain_text("heads.mlir:8")


def test_a_link_to_a_finding_that_is_not_there_says_so(open_report):
    page = open_report(GALLERY, address="#99")
    expect(page.locator("#detail")).to_contain_text("This report has no finding #99")
    assert page.locator(CHOSEN).count() == 0 and page.url.endswith("#99")


def test_a_diff_starts_at_the_finding_and_marks_the_change(open_report, here):
    write_files(here, {"a.mlir": network(8)})
    page = open_report("a.mlir", viewport=LAPTOP)
    page.locator("#rows tr", has_text="a.mlir:209").click()
    page.get_by_role("button", name="Diff: repeat-producer").click()
    old, new = page.locator(".removed mark").first, page.locator(".added mark").first
    assert lit(page, "change")[0] == (209, "%zeros") and re.fullmatch(r"%zeros.+", new.text_content())
    assert in_view(old) and in_view(new) and in_view(page.get_by_role("button", name="earlier change"))


def test_the_causes_are_those_of_explain(open_report):
    page = open_report(LAYERS)
    groups = [group for group in whycopy.explain(LAYERS).groups if group[0].cost]
    expected = [f"{group[0].cause.name} layers.mlir:{group[0].cause.span.line}" for group in groups]
    assert page.locator(".share .name").all_text_contents() == expected and len(expected) > 2


def test_files_of_one_name_and_long_paths_are_told_apart(open_report, here):
    long = "a_model_with_a_very_long_name_that_goes_on_and_on_"
    paths = ["v1/deep/down/model.mlir", "v2/deep/down/model.mlir", f"{long}1.mlir", f"{long}2.mlir"]
    write_files(here, dict.fromkeys(paths, ONE_COPY))
    page = open_report(".")
    page.locator("#severity").select_option("warning")
    page.get_by_role("button", name="file", exact=True).click()
    for names in (page.locator("#rows .place"), page.locator(".share .name")):
        assert len(set(names.all_text_contents())) == 4
        assert names.evaluate_all("names => names.every(name => name.scrollWidth <= name.clientWidth)")


def test_a_dynamic_size_is_its_formula(open_report, here):
    write_files(here, {"a.mlir": ONE_COPY.replace("<4x", "<?x")})
    page = open_report("a.mlir")
    for shown in (".share strong", "#rows .copied", ".buffer"):
        expect(page.locator(shown).first).to_contain_text(FORMULA)
    assert in_view(page.locator(".buffer").get_by_text(FORMULA))
    assert not re.search(r"\b0 B", page.locator("main").inner_text())


def test_in_a_narrow_window_the_details_come_into_view(open_report):
    page = open_report(GALLERY, viewport={"width": 500, "height": 700})
    assert not in_view(page.locator("#story h2"))
    row = page.locator("#rows tr", has_text="heads.mlir:8")
    row.click()
    assert in_view(page.locator("#story h2")) and "%zeros" in page.locator("#story").text_content()
    page.locator("#close").click()
    assert in_view(row)


def test_the_arrows_move_and_escape_closes(open_report):
    page = open_report(GALLERY)
    for key, place in [("ArrowDown", "heads.mlir:8"), ("ArrowDown", "tables.mlir:3"), ("ArrowUp", "heads.mlir:8")]:
        page.keyboard.press(key)
        expect(page.locator("#story")).to_contain_text(place)
    page.keyboard.press("Escape")
    assert page.locator(f"#story, {CHOSEN}").count() == 0
    page.keyboard.press("ArrowDown")
    expect(page.locator("#story")).to_contain_text("tables.mlir:3")


def test_dark_mode_stays_after_a_reload(open_report):
    page = open_report(GALLERY)
    page.locator("#theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 24)")
    expect(page.locator("#theme")).to_have_attribute("aria-pressed", "true")


def test_the_timeline_draws_the_peak_and_the_floor_before_and_after_folding(open_report):
    page = open_report(LAYERS)
    versions = [whycopy.analyze(mlir).functions[0] for mlir in (LAYERS, whycopy.fold(LAYERS).text)]
    assert versions[1].peak_bytes < versions[0].peak_bytes
    plots = page.locator(".plot").all()
    bottom = plots[0].bounding_box()["y"] + plots[0].bounding_box()["height"]
    scale = (bottom - plots[0].locator(".level.peak").bounding_box()["y"]) / versions[0].peak_bytes
    for plot, function in zip(plots, versions, strict=True):
        levels = [bottom - plot.locator(f".level.{name}").bounding_box()["y"] for name in ("peak", "floor")]
        assert levels == pytest.approx([scale * function.peak_bytes, scale * function.floor_bytes], abs=2)
        heights = [bar.bounding_box()["height"] for bar in plot.locator(".buffer").all()]
        assert heights == pytest.approx([scale * each.bytes for each in function.buffers], abs=2)


def test_a_bar_shows_its_source_and_the_peak_its_buffers(open_report):
    page = open_report(LAYERS)
    page.locator(".timeline:not(.folded) .buffer", has_text="%second").click()
    assert (lit(page, "allocation"), lit(page, "use")) == ([(10, "linalg.matmul")], [(11, "linalg.add")])
    page.locator(".folded .buffer").last.click(position={"x": 8, "y": 8})
    assert page.locator(".line .text").all_text_contents()[-1] == "}" and "after folding" in page.inner_text("#story")
    folded = whycopy.fold(LAYERS).text.splitlines()
    ((line, _),) = lit(page, "allocation")
    assert page.locator(f'[data-line="{line}"] .text').text_content() == folded[line - 1]
    page.locator(".moment").first.click()
    at_peak = [each.name for each in whycopy.analyze(LAYERS).functions[0].buffers if each.at_peak]
    assert page.locator("#live button").all_text_contents() == at_peak
    page.locator("#live button").first.click()
    expect(page.locator('.buffer[aria-pressed="true"]')).to_contain_text(at_peak[0])
