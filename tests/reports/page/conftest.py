import os

import pytest

from tests.support.browser import PROGRAMS, browsers
from tests.support.reading import invoke


# Playwright keeps an event loop running, which must be over before other modules' tests start theirs.
@pytest.fixture(scope="module")
def started():
    with browsers() as browser:
        yield browser


@pytest.fixture
def browser(request, started):
    if not PROGRAMS[request.param]:
        pytest.skip(f"needs {request.param}")
    return started(request.param)


@pytest.fixture(scope="session")
def made_reports():
    return {}


@pytest.fixture
def open_report(browser, here, request, made_reports):
    """Any error of a script, and any request but for the page itself, fails the test."""
    complaints, pages = [], []

    def open_report(*arguments, address="", **settings):
        # Both browsers are shown the same report, and so are all tests of one that is made from fixtures alone.
        key = arguments, all(map(os.path.isabs, arguments)) or request.node.originalname
        if key not in made_reports:
            made_reports[key] = invoke("analyze", "--format", "html", "--jobs", "1", *arguments).stdout_bytes
        report = here / "report.html"
        report.write_bytes(made_reports[key])
        page = browser.new_page(**{"viewport": {"width": 1440, "height": 860}} | settings)
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda sent: sent.url.startswith(report.as_uri()) or complaints.append(sent.url))
        page.goto(report.as_uri() + address)
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert complaints == []
