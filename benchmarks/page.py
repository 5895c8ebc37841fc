"""Times review.html in Chromium, and the writing of the page and the workbook, for 2,000 rows about GO."""

import random
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

import owlembed
from benchmarks.agents import GO
from benchmarks.common import arguments, row
from owlembed.changes import Basis, Change, Finding, Reason
from owlembed.review.briefing import brief
from owlembed.review.page.document import page_html
from owlembed.review.workbook import workbook_bytes

ROWS, PATTERN_ROWS = 2000, 500
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def stated_as_findings(ontology: owlembed.Ontology) -> list[Finding]:
    """Stated axioms stand in for suggestions, so that no model is needed. The last ones form a pattern."""
    stated = sorted((axiom for axiom in ontology.axioms if axiom[0] == "SubClassOf"), key=repr)
    reasons = (Reason(Basis.NOTE, "a reason of about the usual length, which names a term or two"),)
    return [
        Finding(
            rank,
            0.5,
            Change.add(axiom),
            ontology.render(axiom),
            reasons,
            pattern="one" if rank > ROWS - PATTERN_ROWS else None,
        )
        for rank, axiom in enumerate(random.Random(0).sample(stated, ROWS), 1)
    ]


def time_page(page: Page, path: Path) -> None:
    """The CPU time of the page's main thread, up to the next frame."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def spent() -> float:
        page.evaluate(NEXT_FRAME)
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    def time_keys(label: str, keys: list[str]) -> None:
        times = []
        for key in keys:
            start = spent()
            page.keyboard.press(key)
            times.append(spent() - start)
        row(label, f"{median(times):.0f} ms", f"at most {max(times):.0f} ms")

    page.goto(path.as_uri())
    row("opening", f"{spent():.0f} ms")
    time_keys("a decision", list("ar" * 20))
    time_keys("the next row", ["j"] * 20)
    page.keyboard.press("End")
    time_keys(f"deciding a pattern of {PATTERN_ROWS}", ["Shift+A"])
    page.keyboard.press("/")
    time_keys("a letter of a search", list("kinase") + ["Backspace"] * 6)


def main() -> None:
    ontology = owlembed.load(arguments(__doc__, ["go"]).data / GO)
    findings = stated_as_findings(ontology)
    ontology.reasoner.classify()
    start = time.process_time()
    briefings = brief(findings, ontology)
    html, workbook = page_html(briefings, ontology).encode(), workbook_bytes(briefings)
    sizes = f"page {len(html) / 1e6:.1f} MB, workbook {len(workbook) / 1e6:.1f} MB"
    row("writing both", f"{time.process_time() - start:.1f} s", sizes)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "review.html")
        path.write_bytes(html)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        time_page(browser.new_page(), path)


if __name__ == "__main__":
    main()
