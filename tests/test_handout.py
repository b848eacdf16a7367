import html
import io
import os
import random
import re
import subprocess
import zlib
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import cycle
from xml.etree import ElementTree

import docx
import lxml.html
import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader
from support.figures import PUBLISHED, ROOT, awkward_counts, published_study, result, study
from support.programs import Stored, libreoffice, program

import fourslices as fs
from fourslices.model.solve import solve
from fourslices.output.handout.render.document import Document, Lines, Listing, Passage, Text
from fourslices.output.handout.render.drawing import Drawing
from fourslices.output.handout.render.markup import as_fragment
from fourslices.output.handout.render.typeset import as_pdf
from fourslices.output.handout.render.write import write_document
from fourslices.output.handout.slices import printed_slices
from fourslices.output.terminal import as_text
from fourslices.output.theme import default_theme
from fourslices.study.options import with_options

STUDIES = {
    "chapter8": lambda: fs.load_study("chapter8"),
    "topic21": lambda: fs.load_study("topic21"),
    "isis4": lambda: fs.load_study("clinical-trial"),
    "testing": lambda: fs.load_study("testing-prior"),
    "101-points": lambda: study("15/20", "10/20", grid="0:1:0.01"),
    "table": lambda: published_study("minitab_table_prior"),
    "list": lambda: study("9/12", "5/12", grid="0.1,0.25,0.3,0.5,0.9", prior_weights="1,2,4,2,1"),
    "extreme": lambda: study("99999999/100000000", "0/1000000000", treatment_label="W" * 60, draws=10),
}
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def power_in(text):
    found = re.search(r"each figure by 10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", text)
    return int(found[1].translate(_LOWERED)) if found else 0


def number(text):
    return Decimal(text.replace("×10", "E").translate(_LOWERED))


def printed_tables(page):
    """Each table of figures as a reader takes it: with the factor above it applied, and None for an empty cell."""
    tables = []
    for table in lxml.html.fromstring(page).xpath("//table[contains(@class, 'slice')]"):
        power = power_in(table.xpath("string(../../preceding-sibling::*[1][@class='caption'])"))
        rows = [row.xpath("td[contains(@class, 'outside')]") for row in table.xpath("tr")]
        if any(rows):
            top, *left = ([Decimal(cell.text) for cell in row] for row in rows if row)
            tables += [np.array(left).T, np.array([top])]
        rows = [
            row.xpath("th[1]/following-sibling::td" if len(table.xpath("tr")) > 2 else "td")
            for row in table.xpath("tr")
        ]
        body = [[cell.text and number(cell.text).scaleb(power) for cell in row] for row in rows if row]
        tables.append(np.array(body))
    return tables


def page_of(study, tmp_path):
    return fs.analyse(study).to_handout(tmp_path / "a.html").read_text("utf-8")


def headings(page):
    return lxml.html.fromstring(page).xpath("//h2/text()")


def words(page):
    return " ".join(" ".join(lxml.html.fromstring(page).xpath("//div[@class='fourslices']//text()")).split())


def word_text(path):
    return " ".join(" ".join(docx.Document(path).element.xpath("//w:t/text()")).split())


@pytest.mark.parametrize("name", ["topic21", "clinical-trial"])
def test_every_output_shows_the_same_figures(name, cli, tmp_path):
    for command, output in (("build", "a.xlsx"), ("handout", "a.pdf"), ("handout", "a.html"), ("handout", "a.docx")):
        assert cli(command, name, "-o", output).status == 0
    stored, page = Stored(tmp_path / "a.xlsx"), (tmp_path / "a.html").read_text("utf-8")
    block = np.ix_(*printed_slices(solve(fs.load_study(name))).places)
    wanted = [stored("answer"), f"{stored('grid_treatment_mean'):.6f}"]
    wanted += [" ".join(f"{value:.3f}" for value in row) for row in np.array(stored("slice_posterior"))[block]]
    for text in (pdf_text(tmp_path / "a.pdf"), words(page), word_text(tmp_path / "a.docx")):
        assert [each for each in wanted if each not in text] == []
    prior, _, _, likelihood, product, _ = printed_tables(page)
    for key, shown in (("prior", prior), ("likelihood", likelihood), ("product", product)):
        true = np.array(stored(f"slice_{key}"))[block]
        assert np.allclose(shown[:-1, :-1].astype(float), true, 0, 2e-3 * true.max())


def test_chapter_8_is_printed_as_the_chapter_prints_it(tmp_path):
    page = page_of(fs.load_study("chapter8"), tmp_path)
    prior, down, across, likelihood, product, posterior = printed_tables(page)
    for table, name in zip((prior, likelihood, product, posterior), sorted(PUBLISHED.glob("chapter8-*")), strict=True):
        chapter = " ".join(name.read_text().split())
        assert [row for row in table[:-1, :-1] if " ".join(f"{each:f}" for each in row) not in chapter] == [], name
    assert (str(down[0, 1]), str(across[0, 1])) == ("0.02287679", "0.00254187")
    assert "Multiply each figure" not in page and "0.9<sup>14</sup>" in page
    for reading in ("0.9 0.671796 0.604617", "is 0.859075", "is 0.180353", "0.3 add up to 14.9%", "11 9.1% 0.0011%"):
        assert reading in words(page)


def test_topic_21_has_its_dot_plot_and_grouped_counts(tmp_path):
    page = page_of(fs.load_study("topic21"), tmp_path)
    root = lxml.html.fromstring(page)
    counts = root.xpath("//section[h2='The draws of the difference, grouped']//td[3]/text()")
    assert sum(map(int, counts)) == 1000 and "The draws, as dots" in headings(page)
    assert {"Experimental", "Traditional", "Experimental minus Traditional"} <= set(root.xpath("//svg/text/text()"))
    assert root.xpath("//caption/text()") == ["Traditional"] * 4
    assert "^" not in words(page) and not re.search("lift|loss|Bayes factor", words(page))


OWN = (
    """
format = 2
course = "STAT 101 & <friends>"
introduction = """
    + '"""Read this\nfirst.\n\n- One\n- Two"""'
    + """
closing = "See you on Friday."
leave_out = ["product", "curves", "looks"]
include = ["lift", "loss", "bayes_factor"]
treatment = { successes = 14, trials = 15 }
control = { successes = 2, trials = 15 }
question = [{ text = "Why *is* it so?", marks = 3 }, { text = "How sure?", result = "grid_p_higher" }]
"""
)


def test_the_lecturers_own_material(cli, tmp_path):
    (tmp_path / "own.toml").write_text(OWN)
    assert [cli("handout", "own.toml", "-o", f"a.{form}").status for form in ("pdf", "html", "docx")] == [0] * 3
    page = (tmp_path / "a.html").read_text("utf-8")
    wanted = ["STAT 101 & <friends>", "Read this first.", "Slice 4", "a ratio of", "Expected loss of choosing Control"]
    wanted += ["for equality is 8.94 × 10", "Why *is* it so? (3 marks)", "How sure? (1 mark)", "See you on Friday."]
    for text in (pdf_text(tmp_path / "a.pdf"), words(page), word_text(tmp_path / "a.docx")):
        places = [text.index(each) for each in wanted]
        assert places == sorted(places) and "Slice 3" not in text and "With no grid" not in text
    assert lxml.html.fromstring(page).xpath("(//section)[1]/p/text()") == ["Read this first.", "- One", "- Two"]
    cli("handout", "own.toml", "--include", "curves", "--leave-out", "lift,prior", "-o", "a.html")
    changed = set(headings(page)) ^ set(headings((tmp_path / "a.html").read_text("utf-8")))
    assert changed == {"With no grid", "The ratio", "Slice 1: Prior"}


def test_a_value_to_exceed_brings_the_part_that_answers_it(cli, tmp_path):
    def has_details(*options):
        assert cli("handout", *options, "-o", "a.html").status == 0
        return "Details" in headings((tmp_path / "a.html").read_text("utf-8"))

    assert has_details("topic21", "--above", "0.3")
    assert not has_details("topic21", "--above", "0.3", "--leave-out", "details")
    assert not has_details("topic21") and not has_details("one-proportion", "--above", "0.3")


def section(page, heading):
    (found,) = lxml.html.fromstring(page).xpath("//section[h2=$heading]", heading=heading)
    return found


def worked_lines(page, heading):
    return section(page, heading).xpath(".//p[@class='worked']/text()")


def test_chapter_8s_conclusion_follows_from_its_pages(tmp_path):
    page = page_of(fs.load_study("chapter8"), tmp_path)
    bold = section(page, "Slice 4: Posterior").xpath(".//td[contains(@class, 'claimed')]/text()")
    assert len(bold) == 55 and sum(map(float, bold)) == pytest.approx(1, abs=0.005)
    assert worked_lines(page, "The probability") == [
        "The 55 cells in which Treatment is better than Control add up to 0.999988, or 99.9988%."
    ]
    assert "0.859075 − 0.180353 = 0.678722, or 67.9 percentage points" in worked_lines(page, "The estimate")[-1]
    assert worked_lines(page, "The interval") == [
        "The running total passes 0.05 at 0.5, going from 0.0320 to 0.1209.",
        "The running total passes 0.95 at 0.8, going from 0.7083 to 1.0000.",
        "So the 90% credible interval is 50.0 to 80.0 percentage points.",
    ]
    headline, *lines = section(page, "Conclusion").xpath("p")
    assert headline.text.endswith("is over 99.99%.") and {line.get("class") for line in lines} == {"body"}
    assert "67.9 percentage points (90% credible interval: 50.0 to 80.0)" in lines[1].text


FOLLOWED = {
    "non-inferiority": {"treatment": "52/480", "control": "45/475", "lower_is_better": True, "threshold": 0.05},
    "unequal groups": {"treatment": "120/1000", "control": "1100/10000"},
    "harm": {"treatment": "8279/45489", "control": "8502/44700", "level": 0.99},
    "fine": {"treatment": "15/20", "control": "10/20", "points": 101},
    "one rate": {"counts": "10/15"},
    "one rate, fine": {"counts": "2216/29011", "above": 0.075, "points": 101},
}


@pytest.mark.parametrize("name", FOLLOWED)
def test_an_automatic_grids_answer_can_be_redone_from_the_page(name, tmp_path):
    found = fs.analyse(**FOLLOWED[name])
    page, true = page_of(found.study, tmp_path), found.to_dict()
    whole, cut, added = map(float, re.findall(r"\d\.\d{6}", worked_lines(page, "The probability")[0]))
    assert (whole + cut, added) == pytest.approx((true["answer_probability"],) * 2, abs=2e-6)

    tables = section(page, "The estimate").xpath(".//table")
    means = [sum(map(float, table.xpath("tr/td[3]/text()")[:-1])) for table in tables]
    assert means[0] - sum(means[1:]) == pytest.approx(true["answer_estimate"], abs=2e-5)

    running = section(page, "The interval").xpath(".//td[3]/text()")
    for line, end in zip(worked_lines(page, "The interval"), ("answer_low", "answer_high"), strict=False):
        assert set(re.search(r"from (\S+) to (\S+)\. ", line).groups()) <= set(running) and len(running) < 33
        start, step, tail, before, share, result = map(float, re.findall(r"-?\d\.\d+", line.partition("end is")[2]))
        redone = start + step * (tail - before) / share
        assert (redone, result) == pytest.approx((true[end],) * 2, abs=0.06 * step)


def test_the_question_the_charts_and_the_conclusion_speak_of_the_claim(tmp_path):
    found = fs.analyse(**FOLLOWED["non-inferiority"])
    page, claim = page_of(found.study, tmp_path), "Treatment is no more than 5 percentage points worse than Control"
    for heading in ("The question and the data", "The probability", "Conclusion"):
        assert claim in section(page, heading).text_content()
    assert "difference is below 0.05" in page and "10.83%" in page and not re.search("24.5%|Bayes factor", page)
    lines = {each.name: np.subtract(each.y, each.x) for each in found.plot("posterior").chart.series[1:]}
    assert lines["The threshold"] == pytest.approx(0.05) and lines["The diagonal: equal rates"] == pytest.approx(0)
    assert found.plot().chart.series[-1].x == (5, 5)
    on_a_grid = page_of(study("15/20", "10/20", grid="0.1:0.9:0.1", threshold=0.2), tmp_path)
    assert "at or above 0.2" in on_a_grid and "The 28 cells" in on_a_grid


def test_a_large_grid_is_a_heat_map_beside_a_block_of_neighbours():
    printed = printed_slices(solve(study("120/1000", "1100/10000", treatment_prior="3,20")))
    assert [(len(each), each.step) for each in printed.places] == [(7, 1), (5, 1)]
    assert all(at in places for at, places in zip(printed.worked, printed.places, strict=True))
    for name, passage in printed.passages().items():
        (chart,), (table,) = vars(passage.parts[-1]).values()
        tiles, frame, whole = chart.series[0], chart.series[-1], printed.whole[name]
        assert np.allclose(tiles.shades, whole[::-1] / whole.max())
        labels = [float(box.text) for row in table.rows for box in row if box.roles == ["axis"] and "." in box.text]
        assert (*frame.x, *frame.y) == pytest.approx((labels[0], labels[4], labels[5], labels[-1]))


def test_a_page_says_which_figures_are_the_grids_and_which_the_curves(tmp_path):
    curves = " ".join(" ".join(section(page_of(STUDIES["topic21"](), tmp_path), "With no grid").itertext()).split())
    assert "Grid Curves Probability of the claim 89.9% 94.5%" in curves and "gives the grid's figures" in curves
    assert "90% interval: from 0.0 -0.7 ... to 40.0 45.2" in curves
    coarse = study("15/20", "10/20", points=5)
    text = words(page_of(coarse, tmp_path))
    assert fs.analyse(coarse).summary["answer_from"] == "curves"
    assert "The curves stand in for this grid" in text and "gives the curves' figures" in text


def test_the_bayes_factor_needs_a_testing_prior_and_a_huge_lift_is_a_ratio(tmp_path):
    assert "The Bayes factor" in headings(page_of(STUDIES["testing"](), tmp_path))
    page = page_of(study("40/500", "3/5000", include=["lift"]), tmp_path)
    assert "The Bayes factor" not in headings(page)
    assert re.findall(r"[\d.]+%", section(page, "The ratio").text_content()) == ["90%"]
    assert "a lift of -5.92% to 26.5%" in page_of(study("120/1000", "1100/10000", include=["lift"]), tmp_path)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("topic21", "answer difference curves interval simulation posterior dot-plot"),
        ("great", "answer difference curves interval compared posterior"),
        ("one-proportion", "answer posterior curves interval simulation dot-plot"),
    ],
)
def test_plots_keep_their_names(name, keys):
    assert list(fs.analyse(name).plots) == keys.split()


def test_the_terminal_leads_from_the_slices_to_the_answer(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("COLUMNS", "80")
    text, page = cli("show", "38/55", "17/52").out, page_of(study("38/55", "17/52"), tmp_path)
    assert len(text.splitlines()) < 150 and "by 10^-30" in text and text.encode("cp1252")
    for heading in ("The probability", "The estimate", "The interval"):
        assert all(line.replace("−", "-") in " ".join(text.split()) for line in worked_lines(page, heading))
    chapter = cli("show", "chapter8").out
    assert chapter.count("*0.00826446") == 11 and chapter.count("\n0.02287679") > 1


def test_a_long_text_runs_on_over_the_page(tmp_path):
    paragraphs = [f"Line {number}." for number in range(120)]
    long = replace(fs.load_study("by-hand"), introduction="\n\n".join(paragraphs))
    pages = PdfReader(fs.analyse(long).to_handout(tmp_path / "a.pdf")).pages
    counts = [page.extract_text().count("Line ") for page in pages]
    assert sum(counts) == 120 and 0 < counts[0] < 70


def test_one_proportion_has_a_row_for_each_model(tmp_path):
    page = page_of(fs.analyse("one-proportion", grid="0:1:0.1").study, tmp_path)
    (table,) = printed_tables(page)
    p = np.arange(11) / 10
    likelihood = p**10 * (1 - p) ** 5
    true = np.column_stack([np.full(11, 1 / 11), likelihood, likelihood / 11, likelihood / likelihood.sum()])
    assert np.allclose(table[:-1].astype(float), true, 0, 2e-3 * true.max(0))
    assert {"Before and after the data", "With no grid", "The draws, as dots"} <= set(headings(page))
    assert "beta(11, 6)" in page and "above 50% add up to 0.809" in page and "gives 0.5, 0.6, 0.7, 0.8." in page


@pytest.mark.parametrize(
    "options",
    [
        {"counts": "10/15"},
        {"counts": "60/100", "prior": "3,7"},
        {"counts": "2216/29011"},
        {"counts": "10/100", "prior": "80,20", "grid": "0:1:0.1"},
        {"counts": "0/20", "grid": "0:1:0.01", "prior_equal": 0.5},
        {"counts": "3/9", "grid": "0.1,0.3,0.7", "prior_weights": "1,2,1"},
    ],
    ids=str,
)
def test_one_proportions_blanks_can_be_filled_from_the_page(options):
    solution = solve(with_options(None, options))
    printed = printed_slices(solution)
    page = as_fragment(Document("", "", printed.to_fill()), default_theme())
    assert len(re.findall("Multiply each", page)) <= 1 and "^" not in words(page)
    (table,) = printed_tables(page)
    factor = Decimal(10) ** power_in(page.replace("likelihood and each product", "figure"))
    constant = re.search(r"exp\(.* \+ ([\d.]+)\)", page)
    group, filled = solution.study.treatment, []
    for label, (prior, likelihood, *_) in zip(re.findall(r"<tr><th>([\d.]+)<", page), table, strict=False):
        if likelihood is None:
            p = Decimal(label)
            likelihood = (p**group.successes if group.successes else 1) * (1 - p) ** group.failures
            likelihood *= Decimal(constant[1] if constant else 0).exp()
            if prior is None:
                prior = 1 / Decimal(re.search(r"the (\d+) models are equally", page)[1])
            filled.append(float(prior * likelihood / (table[-1, 2] * factor)))
    true = [solution.values["slice_posterior"][place] for place in printed.blanks]
    assert len(true) >= 2 and np.allclose(filled, true, 2e-3, 1e-9)


def test_optional_parts_show_their_own_tables_and_charts(tmp_path):
    looked = study("70/120", "50/120", look=["10/20,9/20"], next=200, planned=300)
    found, root = fs.analyse(looked).to_dict(), lxml.html.fromstring(page_of(looked, tmp_path))
    (looks,), (ahead,) = (root.xpath(f"//section[contains(h2, '{title}')]") for title in ("evidence", "next 200"))
    assert looks.xpath(".//td[6]/text()") == [f"{chance:.1%}" for chance in found["look_probability"]]
    assert looks.xpath(".//svg") and "Sum" not in looks.text_content()
    rows = np.array([row.xpath("td/text()")[:3] for row in ahead.xpath("table[last()]/tr")], float)
    assert np.allclose(rows[:, 1], np.array(found["treatment_predictive"])[rows[:, 0].astype(int)], 0, 5e-5)
    assert rows[[0, -1], 1:].max() < 0.001 and "of its 201 rows" in ahead.text_content()
    assert "chance of ending over the bar" in " ".join(root.xpath("//h2/text()"))

    great = words(page_of(fs.load_study("great"), tmp_path))
    assert all(f"{chance:.1%}" in great for chance in fs.analyse("great").to_dict()["compared_probability"])
    assert "Expert: 0.730" in great and "beta(a, b)" not in great

    several = with_options(None, {"group": ["A=10/50", "B=15/50", "C=22/50"]})
    page = page_of(several, tmp_path)
    assert headings(page)[1] == "3 groups"
    assert all(f"{chance:.1%}" in page for chance in fs.analyse(several).to_dict()["group_p_best"])


def test_a_log_scale_keeps_its_labels():
    chart = fs.analyse("great", baseline_prior="0,1", effect_prior="0,2").plot("curves").chart
    places, ratios = np.array([(at, name) for at, name in enumerate(chart.x_names) if name], float).T
    assert chart.series[0].x == tuple(range(len(chart.x_names)))
    assert np.log(ratios) == pytest.approx(np.interp(places, places[[0, -1]], np.log(ratios[[0, -1]])), abs=0.06)
    curve = fs.analyse("one-proportion").plot().chart.series[0]
    assert curve.x[np.argmax(curve.y)] == pytest.approx(100 * 10 / 15, abs=1)


def test_any_counts_give_a_page_with_every_part(tmp_path):
    chance = random.Random(14)
    for _ in range(12):
        counts = ["{}/{}".format(*awkward_counts(chance)) for _ in range(2)]
        options = chance.choice([{}, {"prior_equal": 0.5}, {"prior": "0.5,0.5"}, {"grid": "0,0.01,0.5,0.7"}])
        for given in ({"counts": counts[0]}, {"treatment": counts[0], "control": counts[1]}):
            chosen = with_options(None, given | options | {"draws": 20})
            found = fs.analyse(replace(chosen, include=("subset", "null", "results", "details")))
            page = found.to_handout(tmp_path / "a.html").read_text("utf-8")
            for text in (page, as_text(solve(chosen), 60)):
                assert not re.search(r"\b(nan|inf|None)\b", text), chosen
            assert found.answer in words(page), chosen


def test_a_notebook_shows_the_answer_and_plots_save(tmp_path):
    found = fs.analyse("topic21")
    view = lxml.html.fromstring(found._repr_html_())
    assert found.answer in words(found._repr_html_()) and len(view.xpath("//svg")) == 1
    assert "0.9446" in view.xpath("//td/text()") and "Slice 4: Posterior" in view.xpath("//h2/text()")
    for picture in found.plots.values():
        assert picture.chart.title in ElementTree.fromstring(picture._repr_svg_()).itertext()
    assert sum(found.plot("difference").chart.series[0].y) == pytest.approx(1, abs=1e-3)
    assert found.plot().save(tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(fs.InputError, match=r"\.png or \.svg"):
        found.plot().save(tmp_path / "a.jpg")


def assert_follows(redone, shown, slack):
    unit = Decimal(1).scaleb(shown.as_tuple().exponent)
    assert abs(redone.quantize(unit, ROUND_HALF_UP) - shown) <= slack * unit


@pytest.mark.parametrize("name", STUDIES)
def test_a_student_who_recomputes_a_cell_gets_the_printed_figure(name, tmp_path):
    page = page_of(STUDIES[name](), tmp_path)
    prior, down, across, likelihood, product, posterior = printed_tables(page)
    slack = int("may differ in its last digit" in page)
    for at in np.ndindex(len(prior) - 1, len(prior[0]) - 1):
        assert_follows(down[0, at[0]] * across[0, at[1]], likelihood[at], 5 * slack)
        assert_follows(prior[at] * likelihood[at], product[at], 5 * slack)
        assert_follows(product[at] / product[-1, -1], posterior[at], slack)


PRIORS = {
    "beta": lambda: study("15/20", "10/20", treatment_prior="3,2", control_prior="0.5,4"),
    "beta-on-a-window": lambda: study("380/550", "170/520", treatment_prior="30,20"),
    "testing-beta": lambda: study("9/12", "5/12", prior_equal=0.3, treatment_prior="3,2", grid="0.1:0.9:0.1"),
    "conflict": lambda: study("10/100", "20/100", prior="80,20", grid="0:1:0.1"),
    "by-hand": lambda: fs.load_study("by-hand"),
}


@pytest.mark.parametrize("name", STUDIES | PRIORS)
def test_paper_blanks_can_be_filled_from_the_page(name):
    solution = solve((STUDIES | PRIORS)[name]())
    slices = printed_slices(solution)
    page = as_fragment(Document("", "", slices.to_fill()), default_theme())
    prior, down, across, likelihood, product, posterior = printed_tables(page)
    blanks = [at for at in np.ndindex(posterior.shape) if posterior[at] is None]
    assert len(blanks) == len(slices.blanks) >= 8
    diagonal = np.array([row.xpath("td/@class") for row in lxml.html.fromstring(page).xpath("(//table)[1]/tr[td]")])
    for at in blanks:
        if prior[at] is not None:
            pass
        elif flat := re.search(r"the ([\d,]+) models are equally", page):
            prior[at] = 1 / Decimal(flat[1].replace(",", ""))
        elif shares := re.findall(r"(\d+)(?: models on the diagonal)? share (\d\.\d+)", page):
            models, share = shares["diagonal" not in diagonal[at]]
            prior[at] = Decimal(share) / int(models)
        else:
            prior[at] = prior[at[0], -1] * prior[-1, at[1]]
        assert likelihood[at] is None and product[at] is None
        product[at] = prior[at] * down[0, at[0]] * across[0, at[1]]
    figure, power = re.search(r"products add up to ([\d.]+\d)(?:\u00a0×\u00a010([^.]+))?", page).groups("0")
    total = Decimal(figure).scaleb(int(power.translate(_LOWERED)))
    true = [solution.values["slice_posterior"][place] for place in slices.blanks]
    assert np.allclose([float(product[at] / total) for at in blanks], true, 0, 1e-3 * max(true))


@pytest.mark.parametrize(("name", "paper"), list(zip(STUDIES, cycle(["a4", "letter"]))))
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
    assert_slices_are_whole(path)
    assert ("The whole likelihood" in pdf_text(path)) == (name in ("isis4", "101-points", "extreme"))


def test_charts_name_the_groups_and_have_round_ticks():
    plots = result("15/20", "10/20", treatment_label="New", control_label="Old", draws=50).plots
    assert (plots["simulation"].chart.x_label, plots["simulation"].chart.y_label) == ("Old", "New")
    for name in ("answer", "difference"):
        ticks = [float(text.replace("−", "-")) for text in Drawing(plots[name].chart).x_ticks.values()]
        assert 0 in ticks and f"{ticks[1] - ticks[0]:e}"[:4] in ("1.00", "2.00", "5.00")


def test_a_page_gives_no_advice_that_its_reader_cannot_take(tmp_path):
    coarse = study("90/120", "50/120", grid="0.1:0.9:0.2", control_label="Old", draws=50)
    text = words(page_of(coarse, tmp_path))
    assert "This grid is too coarse for these counts" in text and "Mean for Old" in text
    assert not re.search("start or step|another grid|workbook|retype|threshold", text)


def test_a_heading_stays_with_the_table_that_its_words_lead_up_to():
    table = Listing(("Look",), (("only row",),))
    section = Passage("Heading", (Text("First."), Text("Second."), table), together=False)
    for lines in range(30, 36):
        pdf = as_pdf(Document("", "", (Passage("", (Lines(lines),)), section)), default_theme())
        pages = [page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages]
        assert all(("Heading" in page) == ("only row" in page) for page in pages)


def test_a_long_label_stays_within_the_margins(tmp_path):
    long = study("15/20", "10/20", treatment_label="W" * 60, control_label="M" * 60, include=["details", "loss"])
    fs.analyse(long).to_handout(tmp_path / "a.pdf")
    boxes = subprocess.run([program("pdftotext"), "-bbox", tmp_path / "a.pdf", "-"], capture_output=True, check=True)
    assert 500 < max(map(float, re.findall(rb'xMax="([\d.]+)"', boxes.stdout))) < 554


def test_text_is_never_markup(tmp_path):
    title, label = '#panic("x") $a_b$ *c* <d> @e \\ Ελληνικά', "</svg><script>é & {{7*7}}"
    found = result(title=title, treatment_label=label)
    assert title in pdf_text(found.to_handout(tmp_path / "a.pdf")) and label in pdf_text(tmp_path / "a.pdf")
    page = found.to_handout(tmp_path / "a.html").read_text("utf-8")
    assert title in word_text(found.to_handout(tmp_path / "a.docx")) and label in word_text(tmp_path / "a.docx")
    assert "<script" not in page and title in html.unescape(page) and label in html.unescape(page)


def test_a_missing_glyph_is_reported(cli):
    run = cli("handout", "--title", "A \U0010fffd")
    assert run.status == 0 and "no installed font" in run.err


@pytest.mark.parametrize("name", ["a.pdf", "a.html", "a.docx", "a.svg", "a.png"])
def test_an_annotated_handout_is_kept(name, cli, tmp_path):
    assert [cli("handout", "by-hand", "--only", part, "-o", name).status for part in ("prior", "data")] == [0, 0]
    (tmp_path / name).write_bytes(mine := b"Mine" + (tmp_path / name).read_bytes())
    assert cli("handout", "--only", "prior", "-o", name).status == 2 and (tmp_path / name).read_bytes() == mine


def test_one_part_as_a_picture(cli, tmp_path):
    for name in ("a.png", "a.svg", "a.pdf"):
        assert cli("handout", "topic21", "--only", "posterior", "-o", name).status == 0
    assert "Slice 4" in pdf_text(tmp_path / "a.pdf") and "Slice 3" not in pdf_text(tmp_path / "a.pdf")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("}svg")
    png, names = (tmp_path / "a.png").read_bytes()[8:], []
    assert int.from_bytes(png[8:12]) > 1500
    while png:
        end = 8 + int.from_bytes(png[:4])
        assert zlib.crc32(png[4:end]) == int.from_bytes(png[end : end + 4])
        names, png = [*names, png[4:8]], png[end + 4 :]
    assert names[-1] == b"IEND"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("-o a.png", "--only posterior"),
        ("--only postrior", "did you mean 'posterior'"),
        ("--only dot-plot", "--draws 1000"),
        ("-o a.doc", ".docx"),
    ],
)
def test_a_part_that_cannot_be_written_is_refused(arguments, advice, cli, tmp_path):
    run = cli("handout", *arguments.split())
    assert run.status == 2 and advice in run.err and not list(tmp_path.iterdir())


def test_word_has_real_headings_tables_and_pictures(tmp_path):
    (wide := tmp_path / "wide.toml").write_text('font = "DejaVu Sans"')
    paths = [fs.analyse(name).to_handout(tmp_path / f"{name}.docx", theme=wide) for name in ("chapter8", "topic21")]
    word = docx.Document(paths[1])
    titles = [each.text for each in word.paragraphs if each.style.name == "Heading 1"]
    assert titles == headings(page_of(STUDIES["topic21"](), tmp_path))
    assert [cell.text for cell in word.tables[0].rows[1].cells] == ["Experimental", "15", "5", "20", "75.0%"]
    assert len(word.inline_shapes) == 7
    assert "15" in [run.text for each in word.paragraphs for run in each.runs if run.font.superscript]
    paths.append(fs.analyse(group=["A=400/20000", "B=452/20100", "C=470/19900"]).to_handout(tmp_path / "c.docx"))
    assert max(sum(each.width.pt for each in table.columns) for table in docx.Document(paths[2]).tables) <= 510
    for path, printed in zip(paths, libreoffice(paths, tmp_path / "printed", to="pdf"), strict=True):
        # A figure that is too wide for its cell would be broken over two lines.
        assert set(re.findall(r"\d\.\d+", word_text(path))) <= set(re.findall(r"\d\.\d+", pdf_text(printed)))
        assert_slices_are_whole(printed)


def test_word_sets_right_to_left_text_as_it_sets_the_rest(tmp_path):
    word = docx.Document(fs.analyse("by-hand", treatment_label="טיפול").to_handout(tmp_path / "a.docx"))
    assert word.element.xpath("//w:r[w:t='טיפול']/w:rPr/w:bCs") and not word.element.xpath("//w:rPr[w:b][not(w:bCs)]")
    for name in ("Title", "Answer", "Figures"):
        style = word.styles[name]
        assert style.font.cs_bold == style.font.bold
        assert style.element.xpath("w:rPr/w:szCs/@w:val") == style.element.xpath("w:rPr/w:sz/@w:val")


def test_a_picture_carries_no_footnotes(tmp_path):
    table, note = Listing(("Look",), (("only row",),)), Text("A footnote.", "note")
    with_note, without = (
        write_document(Document("", "", [Passage("", parts)]), tmp_path / f"{len(parts)}.png", default_theme())
        for parts in ((table, note), (table,))
    )
    assert with_note.read_bytes() == without.read_bytes()


@pytest.mark.parametrize("name", ["by-hand", "one-proportion"])
def test_an_unworked_page_leaves_the_worked_cell_blank_too(name):
    worked, unworked = (printed_slices(solve(fs.load_study(name)), is_worked=each) for each in (True, False))
    assert unworked.blanks == sorted([worked.worked, *worked.blanks]) and unworked.key() == worked.key()
    page = as_fragment(Document("", "", (*unworked.to_fill(), unworked.guided(Passage("", [])))), default_theme())
    assert "worked" not in page.partition("</style>")[2]


def assert_slices_are_whole(path):
    for text in (each.extract_text() for each in PdfReader(path).pages):
        assert 2 * len(re.findall(r"Slice \d", text)) == len(re.findall(r"Sum\b", text)), path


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
        for name in ("chapter8", "isis4", "extreme"):
            page, requests = browser.new_page(viewport={"width": 400, "height": 800}), []
            page.on("request", lambda request, requests=requests: requests.append(request.url))
            path = fs.analyse(STUDIES[name]()).to_handout(tmp_path / f"{name}.html")
            page.goto(path.as_uri())
            assert requests == [path.as_uri()] and page.locator("table.slice").count() >= 4
            assert all(chart.bounding_box()["width"] > 250 for chart in page.locator("svg").all())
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
            assert_slices_are_whole(tmp_path / "printed.pdf")
        browser.close()


def test_no_line_break_parts_a_figure_from_its_power_of_ten(tmp_path, cli):
    path = fs.analyse("topic21").to_handout(tmp_path / "a.pdf")
    lines = [line.strip() for page in PdfReader(path).pages for line in page.extract_text().splitlines()]
    assert not any(re.search(r"\(\d\.\d+\s×$", line) for line in lines)
    shown = cli("show", "topic21").out
    assert "× 10^-" in shown and "\u00a0" not in shown
