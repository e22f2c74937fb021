"use strict";

const pages = [...document.querySelectorAll(".page")];
const scrollPositions = new Map();
let current = null;

// Charts

const axis = {
  automargin: true, fixedrange: true, zeroline: false, zerolinecolor: "#66707c",
  gridcolor: "#eceff2", ticklabelstandoff: 4, title: { standoff: 8 },
};

function look() {
  const size = document.body.clientWidth < 720 ? 10 : 12;
  return {
    layout: {
      font: { family: getComputedStyle(document.body).fontFamily, size, color: "#1d2733" },
      margin: { l: 10, r: 14, t: 8, b: 10 },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
      hovermode: "closest",
      xaxis: axis,
      yaxis: axis,
    },
  };
}

function draw(chart) {
  if (chart.drawnWidth === chart.clientWidth) return;
  chart.drawnWidth = chart.clientWidth;
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  const size = { width: chart.clientWidth, height: chart.clientHeight };
  Plotly.newPlot(chart, data, { ...layout, ...size, template: look() }, { displayModeBar: false });
  chart.on("plotly_click", ({ points }) => {
    if (points[0].customdata) location.hash = points[0].customdata;
  });
}

// One chart at a time, so that the text shows at once and the page stays responsive.
async function drawCurrentPage() {
  const page = current;
  for (const chart of page.querySelectorAll(".chart")) {
    await new Promise((resolve) => setTimeout(resolve));
    if (page !== current) return;
    draw(chart);
  }
}

// Pages

function route() {
  const previous = current;
  if (previous) scrollPositions.set(previous, scrollY);
  current = pages.find((page) => `#${page.id}` === location.hash) ?? pages[0];
  for (const page of pages) page.hidden = page !== current;
  if (previous) current.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, current === pages[0] ? (scrollPositions.get(current) ?? 0) : 0);
  drawCurrentPage();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("resize", drawCurrentPage);
addEventListener("beforeprint", () => {
  document.body.classList.add("printing");
  document.querySelectorAll(".printed .chart").forEach(draw);
});
addEventListener("afterprint", () => {
  document.body.classList.remove("printing");
  drawCurrentPage();
});
route();

// The leaderboard

for (const header of document.querySelectorAll(".sortable thead th")) {
  header.querySelector("button").addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentElement.children) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = header.closest("table").tBodies[0];
    const compare = (a, b) => {
      if (!("sort" in a.dataset)) return sign * a.textContent.localeCompare(b.textContent);
      // Undefined figures stay last, whichever way the rest go.
      if (!a.dataset.sort || !b.dataset.sort) return !a.dataset.sort - !b.dataset.sort;
      return sign * (a.dataset.sort - b.dataset.sort);
    };
    const column = header.cellIndex;
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
  });
}

// The cut-off

for (const sweep of document.querySelectorAll(".sweep")) {
  const slider = sweep.querySelector("input");
  const show = () => {
    for (const cell of sweep.querySelectorAll("[data-values]")) {
      cell.textContent = JSON.parse(cell.dataset.values)[slider.value];
    }
    slider.ariaValueText = sweep.querySelector("label strong").textContent;
  };
  slider.addEventListener("input", show);
  sweep.querySelector("button").addEventListener("click", () => {
    slider.value = slider.defaultValue;
    show();
  });
  show();
}
