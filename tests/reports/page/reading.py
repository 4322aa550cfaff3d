"""What a reader sees on the page."""

from tests.support.reading import FIXTURES

GALLERY = FIXTURES / "gallery"
CHOSEN = '#rows tr[aria-selected="true"]'
_IS_IN_VIEW = """node => [...node.getClientRects()].length > 0 && [...node.getClientRects()].every(box =>
    node.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2)))"""


def places(page):
    return page.locator("#rows .place").all_text_contents()


def lit(page, role):
    marks = "marks => marks.map(mark => [Number(mark.closest('.line').dataset.line), mark.textContent])"
    return [tuple(each) for each in page.locator(f"mark.{role}").evaluate_all(marks)]


def in_view(locator):
    """Whether it is there, and neither scrolled away, cut off nor covered."""
    return locator.count() > 0 and locator.first.evaluate(_IS_IN_VIEW)
