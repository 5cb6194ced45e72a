"""Our pages in Chromium, on screen and on paper."""

import io
import shutil
import unicodedata

import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

HOSTILE = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PAPER = {"A4": (595, 842), "Letter": (612, 792)}  # pt
_SIDE_MARGIN = 12 / 25.4 * 72  # pt
_CUT_OFF = """(root) => [...document.querySelectorAll(`${root} *`)].filter(one =>
    !one.closest('svg') && one.checkVisibility() && (one.getBoundingClientRect().right > innerWidth + 1
    || (one.matches('td, th') && one.scrollWidth > one.clientWidth + 1))).map(one => one.outerHTML.slice(0, 80))"""


class Browser:
    """No page may make a request, raise an error or run users' text."""

    def __init__(self):
        if not shutil.which("chromium"):
            pytest.skip("needs Chromium")
        self._playwright, self._pages, self._requests, self._errors = None, [], [], []

    def open(self, path):
        if not self._playwright:  # only now, since the runs before it fork
            self._playwright = sync_playwright().start()
            self._chromium = self._playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        self._pages.append(page := self._chromium.new_page(viewport={"width": 1280, "height": 720}))
        page.on("request", lambda request: self._requests.append(request.url))
        page.on("pageerror", lambda error: self._errors.append(error))
        page.goto(path.as_uri())
        return page

    def open_report(self, project):
        if not shutil.which("npx"):
            pytest.skip("needs Node.js")
        assert project.roadworthy("report").status == 0
        return self.open(project.folder / "reports/report/index.html")

    def close(self):
        try:
            assert not any(page.evaluate("window.ran") for page in self._pages)
        finally:
            if self._playwright:
                self._playwright.stop()
        assert self._errors == [url for url in self._requests if not url.startswith(("file:", "data:", "blob:"))] == []


def cut_off(page, width):
    """The elements that do not fit this width, in px."""
    page.set_viewport_size({"width": width, "height": 800})
    return page.evaluate(_CUT_OFF, ".roadworthy")


def squeezed(text):
    """A PDF keeps the letters of a text, but not its spaces or line breaks. Styles change their case."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def printed(page, paper):
    """The squeezed text of each sheet. Chromium would shrink a page that is too wide, so that is checked first."""
    width, height = PAPER[paper]
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert cut_off(page, int((width - 2 * _SIDE_MARGIN) * 96 / 72)) == []
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.emulate_media(media="null")
    sheets = PdfReader(io.BytesIO(page.pdf(format=paper))).pages
    assert all(list(map(float, sheet.mediabox[2:])) == pytest.approx([width, height], abs=1) for sheet in sheets)
    return [squeezed(sheet.extract_text()) for sheet in sheets]
