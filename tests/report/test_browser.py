"""Every kind of report, in real Chromium, offline."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from playwright.sync_api import expect, sync_playwright
from tables import FEATURES, people

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(
    not (CHROMIUM and shutil.which("pdftotext")) and not os.environ.get("CI"),
    reason="Chromium or pdftotext is not on the PATH",
)

SCRIPT, BOLD, TEMPLATE = "</script><script>window.hit=1</script>", "<b>bold</b>", "{{ 7*7 }} %{x}"
LINK = "<a href='x'>a</a>"
LONG = "Regional office of the northern district"
TRAIN = ["train", "--families", "Linear,LightGBM", "--target"]
KINDS = {
    "binary": [
        *TRAIN,
        "hired",
        "--sensitive",
        "sex",
        "--underprivileged",
        "female",
        "--test",
        "binary.csv",
    ],
    "two attributes": [
        *TRAIN,
        "hired",
        "--sensitive",
        "sex",
        "--sensitive",
        "region",
        "--metric",
        "eod",
    ],
    "multiclass": [*TRAIN, "grade", "--sensitive", "sex"],
    "regression": [
        *TRAIN,
        "pay",
        "--sensitive",
        "sex",
        "--sensitive",
        "region",
        "--threshold",
        "0.9",
    ],
    "plain": [*TRAIN, "hired"],
    "no fair model": [
        *TRAIN,
        "hired",
        "--sensitive",
        "sex",
        "--mitigations",
        "none",
        "--threshold",
        "0.99",
    ],
    "markup": [*TRAIN, "hired", "--sensitive", SCRIPT, "--underprivileged", BOLD],
    "wide": [
        *TRAIN,
        "grade",
        "--sensitive",
        "sex",
        "--sensitive",
        "region",
        "--sensitive",
        "office",
        "--min-group",
        "10",
        "--mitigations",
        "none",
    ],
    "audit": ["audit", "--target", "hired", "--sensitive", "sex", "--sensitive", "region"],
    "audit of rates": ["audit", "--sensitive", "sex"],
}
ALL_DRAWN = "() => !document.querySelector('.page:not([hidden]) .chart:not(:has(.main-svg))')"


def table_for(kind):
    table = people(700)
    table.loc[:2, "region"] = "island"
    table.loc[3:20, "region"] = None
    table["prediction"] = np.where(table.skill > 0, "yes", "no")
    table = table[
        [*FEATURES, "sex", "region", *(set(KINDS[kind]) & {"hired", "grade", "pay"})]
        + ["prediction"] * ("audit" in kind)
    ]
    if kind == "wide":
        rank = table.skill.rank(pct=True)
        table["grade"] = pd.cut(rank, 8, labels=[f"Grade number {n}" for n in range(8)])
        table["office"] = [f"{LONG} {n % 30}" for n in range(700)]
    if kind != "markup":
        return table
    odd = {
        "Female": BOLD,
        "Male": TEMPLATE,
        "field": "<img src=x onerror=hit=1>",
        "yes": LINK,
        "no": SCRIPT,
    }
    return table.replace(odd).rename(columns={"sex": SCRIPT, "skill": "<i>skill</i>"})


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "CI must install Chromium"
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture(scope="module")
def folder_of(cli, tmp_path_factory):
    root = tmp_path_factory.mktemp("reports")

    def folder_of(kind):
        if not (root / kind).exists():
            table_for(kind).to_csv(root / f"{kind}.csv", index=False)
            options = [root / each if each.endswith(".csv") else each for each in KINDS[kind]]
            cli(*options, root / f"{kind}.csv", "--output", root / kind)
        return root / kind

    return folder_of


@pytest.fixture
def show(browser, folder_of):
    """Open a report. The test fails on any console message, error or request."""
    context, problems = browser.new_context(offline=True), []

    def show(kind, width=1200):
        page, folder = context.new_page(), folder_of(kind)
        address = (folder / "report.html").as_uri()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on(
            "request",
            lambda request: (
                request.url.startswith((address, "data:", "blob:")) or problems.append(request.url)
            ),
        )
        page.goto(address)
        page.wait_for_function(ALL_DRAWN)
        return page, json.loads(next(folder.glob("*.json")).read_text())

    yield show
    context.close()
    assert problems == []


def open_model(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    section = page.locator(f"section#{name}")
    expect(section).to_be_visible()
    page.wait_for_function(ALL_DRAWN)
    return section


def cells(table):
    return table.evaluate(
        "t => [...t.tBodies[0].rows].map(r => [...r.cells].map(c => c.textContent.trim()))"
    )


def shows(text, value):
    """Whether the text is the value, rounded to the digits that the text has."""
    digits = text.rstrip("%†").replace(",", "")
    if value is None or not digits:
        return value is None and digits in ("", "undefined")
    half_unit = 0.5 * 10 ** -len(digits.partition(".")[2])
    return abs(float(digits) - value * (100 if "%" in text else 1)) <= half_unit + 1e-9


def check_figures(section, assessment):
    metrics = assessment["performance"]["metrics"]
    if metrics:
        rows = cells(section.locator("[data-test=metrics]").first)
        assert all(shows(row[1], value) for row, value in zip(rows, metrics.values(), strict=True))
    tables = [table for attribute in assessment["attributes"] for table in attribute["tables"]]
    for place, table in enumerate(tables + assessment["intersections"]):
        element = section.locator("[data-test=groups]").nth(place)
        heading, rate = (
            ("RMSE", "rmse") if table["label"] is None else ("Selection rate", "selection")
        )
        column = element.locator("thead th").all_text_contents().index(heading)
        for shown, row in zip(cells(element), table["rows"], strict=True):
            assert shown[0].removesuffix(" ◆") == row["name"]
            assert shows(shown[1], row["samples"])
            assert shows(shown[column], row["figures"].get(rate))
    for place, attribute in enumerate(assessment["attributes"]):
        rows = cells(section.locator("[data-test=fairness]").nth(place))
        for shown, fairness in zip(rows, attribute["fairness"].values(), strict=False):
            texts = [shown[1], *shown[2].split(" to ")]
            assert all(map(shows, texts, (fairness[end] for end in ("value", "low", "high"))))


@pytest.mark.parametrize("kind", KINDS)
def test_every_page_opens_draws_its_charts_and_shows_the_records_figures(show, kind):
    page, record = show(kind)
    front = page.locator("#overview")
    expect(front.locator("h1")).to_have_text(record["verdict"]["headline"])
    assert front.locator(".chart .main-svg").count() > 0
    if "audit" in kind:
        check_figures(front, record["assessment"])
    for model in [each for each in record.get("models", []) if each["strength"] != 0]:
        row = front.locator(f"[data-model={model['name']}]")
        assert shows(row.locator("[data-test=loss]").text_content(), model["assessment"]["loss"])
        section = open_model(page, model["name"])
        expect(front).to_be_hidden()
        assert section.locator(".chart").count() >= 5
        check_figures(section, model["assessment"])
        page.go_back()
        expect(front).to_be_visible()
    # Plotly validates a sample of the specifications; the browser would ignore a misspelt key.
    for text in page.locator(".printed figure script").all_text_contents():
        assert go.Figure(json.loads(text)).data


def test_markup_stays_text_in_pages_and_charts(show):
    page, record = show("markup")
    expect(page.locator("#overview h1")).to_contain_text(SCRIPT)
    section = open_model(page, record["best"])
    drawn = section.locator(".chart text").all_text_contents()
    assert {f"{BOLD} ◆", TEMPLATE, "<i>skill</i>"} <= set(drawn)
    section.locator(".chart .bars .point").first.hover(force=True)
    expect(section.locator(".hovertext")).to_contain_text(BOLD)
    assert page.locator("main img, main a[href=x], .chart a, main b:text-is('bold')").count() == 0
    assert page.evaluate("window.hit") is None


def test_the_leaderboard_sorts_from_the_keyboard(show):
    page, record = show("binary")
    losses = {
        model["name"]: model["assessment"]["loss"]
        for model in record["models"]
        if model["strength"] != 0
    }
    for descending in (False, True):
        page.get_by_role("button", name="logloss").press("Enter")
        names = page.locator("[data-test=leaderboard] tbody a").all_text_contents()
        assert [losses[name] for name in names] == sorted(losses.values(), reverse=descending)


def test_the_cut_off_moves_each_groups_rates(show):
    page, record = show("binary")
    section, sweep = open_model(page, record["best"]), record["sweep"]
    table = section.locator("[data-test=sweep] table")
    best = next(model for model in record["models"] if model["name"] == record["best"])
    own = best["assessment"]["attributes"][0]["tables"][0]["rows"][1]["figures"]["selection"]
    assert shows(cells(table)[1][1], own)
    section.locator("#cutoff").fill(str(sweep["cutoffs"].index(0.2)))
    moved = sweep["rates"]["sex"]["Female"]["selection"][sweep["cutoffs"].index(0.2)]
    assert shows(cells(table)[1][1], moved)
    assert moved > sweep["rates"]["sex"]["Female"]["selection"][sweep["start"]]
    section.get_by_role("button", name="Reset").click()
    assert shows(cells(table)[1][1], own)


@pytest.mark.parametrize("kind", ["two attributes", "markup"])
def test_pages_fit_a_phone(show, kind):
    page, record = show(kind, width=375)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    open_model(page, record["best"])
    assert page.evaluate("document.documentElement.scrollWidth") == 375


MISPLACED = """() => {
  const boxes = (query) =>
    [...document.querySelectorAll(query)].map((each) => each.getBoundingClientRect());
  const charts = boxes(".printed .chart .main-svg:first-child"), [page] = boxes("body");
  const overlap = (a, b) => a !== b &&
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  return {
    undrawn: document.querySelectorAll(".printed .chart").length - charts.length,
    overlapping: charts.filter((a) => charts.some((b) => overlap(a, b))).length,
    outside: [...charts, ...boxes(".printed table")].filter((a) => a.right > page.right + 1).length,
    tall: boxes(".printed figure").filter((box) => box.height > 930).length,
  };
}"""


@pytest.mark.parametrize("kind", ["binary", "wide"])
def test_a_narrow_window_prints_as_a_wide_one_with_whole_charts_and_tables(show, kind, tmp_path):
    texts = []
    for width in (375, 1400):
        page, record = show(kind, width)
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        printed = page.locator(".page:visible").evaluate_all("pages => pages.map(p => p.id)")
        assert printed == ["overview", record["best"]]
        assert not any(page.evaluate(MISPLACED).values()), page.evaluate(MISPLACED)
        page.pdf(path=tmp_path / "a.pdf")
        texts.append(
            subprocess.check_output(["pdftotext", "-layout", tmp_path / "a.pdf", "-"], text=True)
        )
    assert texts[0] == texts[1]
    # A table that runs on to another page has its headings there too.
    pages = [
        each for each in texts[0].split("\f") if re.search(r"northern.*\d%.*\d%.*\d%.*\d%", each)
    ]
    assert all("Samples" in each for each in pages)


def test_long_names_are_wrapped_and_stay_distinct(show):
    page, record = show("wide")
    specs = page.locator(f"#{record['best']} figure script").all_text_contents()
    axes = [json.loads(each)["layout"]["yaxis"].get("ticktext", []) for each in specs]
    names = next(each for each in axes if len(each) == 30)
    assert {each.replace("<br>", " ") for each in names} == {f"{LONG} {n}" for n in range(30)}


def test_names_stay_while_a_table_scrolls_on_a_phone(show):
    page, _ = show("audit", width=375)
    table = page.locator("[data-test=groups]").first
    name = table.locator("tbody th").nth(1)
    before = name.bounding_box()["x"]
    assert table.evaluate(
        "t => { t.parentElement.scrollLeft = 200; return t.parentElement.scrollLeft }"
    )
    assert name.bounding_box()["x"] == pytest.approx(before, abs=1)


def test_the_reader_keeps_their_place(show):
    page, record = show("binary")
    page.get_by_role("button", name="logloss").press("Enter")
    link = page.get_by_role("link", name=record["best"], exact=True)
    link.focus()
    front = "[scrollY, document.title, document.activeElement.textContent, "
    front += "document.querySelector('.sortable tbody').textContent]"
    page.wait_for_function("() => history.state.scroll === scrollY")
    before = page.evaluate(front)
    link.press("Enter")
    expect(page).to_have_title(re.compile(record["best"]))
    page.evaluate("scrollTo(0, 900)")
    page.wait_for_function("() => history.state.scroll === 900")
    page.reload()
    assert page.evaluate("scrollY") == 900
    page.go_back()
    expect(page).to_have_title(before[1])
    assert page.evaluate(front) == before


def test_the_twins_point_opens_its_page(show):
    page, record = show("binary")
    twin = record["cost_curve"]["twin"]
    chart = page.locator("#overview .chart").first
    chart.scroll_into_view_if_needed()
    point = chart.evaluate(
        """(chart, name) => [...chart.querySelectorAll(".point")]
          .find((each) => each.__data__.data === name).getBoundingClientRect().toJSON()""",
        twin,
    )
    page.mouse.click(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2, delay=150)
    expect(page.locator(f"section#{twin}")).to_be_visible()
