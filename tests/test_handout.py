import html
import os
import re
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader
from support.figures import ROOT, published_study, result, study
from support.programs import Stored, program

import fourslices as fs

STUDIES = {
    "chapter8": lambda: fs.load_study("chapter8"),
    "topic21": lambda: fs.load_study("topic21"),
    "isis4": lambda: fs.load_study("clinical-trial"),
    "testing": lambda: fs.load_study("testing-prior"),
    "101-points": lambda: study("15/20", "10/20", grid="0:1:0.01"),
    "table": lambda: published_study("minitab_table_prior"),
    "extreme": lambda: study("99999999/100000000", "0/1000000000", treatment_label="W" * 60, draws=10),
}
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def html_slices(path):
    """Each slice's cells as (roles, text), and the power of ten that its note gives."""
    for section in re.findall(r"<section.*?</section>", path.read_text("utf-8"), re.S):
        if 'class="slice' in section:
            power = re.search(r"each figure by 10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", section)
            rows = [re.findall(r'<td class="([^"]*)">([^<]*)', row) for row in re.findall("<tr>.*?</tr>", section)]
            body = [[Decimal(text) for roles, text in row if "outside" not in roles] for row in rows]
            yield np.array([row for row in body if row]) * Decimal(10) ** int(
                power[1].translate(_LOWERED) if power else 0
            )


@pytest.mark.parametrize("name", ["chapter8", "topic21", "clinical-trial"])
def test_every_output_shows_the_same_figures(name, cli, tmp_path):
    for command, output in (("build", "a.xlsx"), ("handout", "a.pdf"), ("handout", "a.html")):
        assert cli(command, name, "-o", output).status == 0
    stored = Stored(tmp_path / "a.xlsx")
    page = html.unescape(re.sub("<[^>]*>", " ", (tmp_path / "a.html").read_text("utf-8")))
    wanted = [stored("answer"), f"{stored('continuous_treatment_mean'):.4f}", f"{stored('ratio_interval_high'):.4f}"]
    wanted += [" ".join(f"{value:.3f}" for value in row) for row in stored("slice_posterior")]
    for text in (pdf_text(tmp_path / "a.pdf"), page, cli("show", name).out.replace("*", "")):
        assert [each for each in wanted if each not in " ".join(text.split())] == []
    for key, shown in zip(("prior", "likelihood", "product"), html_slices(tmp_path / "a.html"), strict=False):
        assert np.allclose(
            shown[:-1, :-1].astype(float), stored(f"slice_{key}"), 0, 6e-4 * stored(f"slice_{key}").max()
        )


@pytest.mark.parametrize("name", STUDIES)
def test_a_student_who_recomputes_a_cell_gets_the_printed_figure(name, tmp_path):
    path = fs.analyse(STUDIES[name]()).to_handout(tmp_path / "a.html")
    prior, likelihood, product, posterior = html_slices(path)
    slack = int("may differ in its last digit" in path.read_text("utf-8"))
    assert not slack or name not in ("chapter8", "topic21")
    for at in np.ndindex(len(prior) - 1, len(prior[0]) - 1):
        for redone, shown, table in (
            (prior[at] * likelihood[at], product[at], product),
            (product[at] / product[-1, -1], posterior[at], posterior),
        ):
            unit = Decimal(1).scaleb(min(each.as_tuple().exponent for each in table.flat))
            assert abs(redone.quantize(unit, ROUND_HALF_UP) - shown) <= slack * unit


@pytest.mark.parametrize("paper", ["a4", "letter"])
@pytest.mark.parametrize("name", STUDIES)
def test_type_is_legible_and_on_the_page(name, paper, tmp_path):
    path = fs.analyse(STUDIES[name]()).to_handout(tmp_path / "a.pdf", paper=paper)
    for page in PdfReader(path).pages:
        marks = []

        def visit(text, frame, place, _font, size, marks=marks):
            if text.strip():
                marks.append((size * np.hypot(*place[:2]) * np.hypot(*frame[:2]), place[4] * frame[0] + frame[4]))

        page.extract_text(visitor_text=visit)
        assert round(page.mediabox.width) == {"a4": 595, "letter": 612}[paper]
        assert min(size for size, _ in marks) >= 6.99 and max(left for _, left in marks) < page.mediabox.width - 42
    assert ("Shown is the part that holds" in pdf_text(path)) == (name in ("101-points", "extreme"))


def test_text_is_never_markup(tmp_path):
    title, label = '#panic("x") $a_b$ *c* <d> @e \\ Ελληνικά', "</svg><script>é & {{7*7}}"
    found = result(title=title, treatment_label=label)
    assert title in pdf_text(found.to_handout(tmp_path / "a.pdf")) and label in pdf_text(tmp_path / "a.pdf")
    page = found.to_handout(tmp_path / "a.html").read_text("utf-8")
    assert "<script" not in page and title in html.unescape(page) and label in html.unescape(page)


def test_a_missing_glyph_is_reported(cli):
    run = cli("handout", "--title", "A \U0010fffd")
    assert run.status == 0 and "no installed font" in run.err


def test_an_annotated_handout_is_kept(cli, tmp_path):
    assert [cli("handout", name, "-o", "a.html").status for name in ("chapter8", "by-hand")] == [0, 0]
    (tmp_path / "a.html").write_bytes(b"<p>Mine</p>" + (tmp_path / "a.html").read_bytes())
    assert cli("handout", "-o", "a.html").status == 2


def test_the_example_is_up_to_date(tmp_path):
    fresh = fs.analyse(fs.load_study("chapter8")).to_handout(tmp_path / "a.pdf")
    figures = [
        re.findall(r"\d\.\d+", pdf_text(path)) for path in (fresh, ROOT / "output" / "examples" / "chapter8.pdf")
    ]
    assert figures[0] == figures[1], "run: python output/examples/regenerate.py"


def test_html_in_a_browser_on_screen_and_in_print(tmp_path):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"], chromium_sandbox=False)
        for name, make in STUDIES.items():
            page, requests = browser.new_page(viewport={"width": 400, "height": 800}), []
            page.on("request", lambda request, requests=requests: requests.append(request.url))
            path = fs.analyse(make()).to_handout(tmp_path / f"{name}.html")
            page.goto(path.as_uri())
            assert requests == [path.as_uri()] and page.locator("table.slice").count() == 4
            assert page.locator("svg").first.bounding_box()["width"] > 300
            page.emulate_media(media="print")
            page.set_viewport_size({"width": round(180 / 25.4 * 96), "height": 1000})
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
            assert (
                page.evaluate(
                    "Math.min(...[...document.querySelectorAll('td')].map(e => "
                    "parseFloat(getComputedStyle(e).fontSize)))"
                )
                >= 7 * 96 / 72
            )
            page.pdf(path=os.fspath(tmp_path / "printed.pdf"), prefer_css_page_size=True)
            for text in (each.extract_text() for each in PdfReader(tmp_path / "printed.pdf").pages):
                assert 2 * len(re.findall(r"Slice \d", text)) == len(re.findall(r"Sum\b(?! cover|s)", text)), name
        browser.close()
