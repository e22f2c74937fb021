"use strict";

const pages = [...document.querySelectorAll(".page")];
const reportTitle = document.title;
const lastPlaces = new Map();
let current = null;
let place = {};
let scrolling = null;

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
  const room = `${chart.clientWidth} ${chart.clientHeight}`;
  if (chart.drawnIn === room) return;
  chart.drawnIn = room;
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

// The reader's place is kept with each step of the history, so it outlasts Back and a reload.
function remember(change) {
  Object.assign(place, change);
  history.replaceState(place, "");
}

function focusable() {
  return [...current.querySelectorAll("a, button, input, [tabindex]")];
}

function route() {
  const previous = current;
  if (previous) lastPlaces.set(previous, place);
  current = pages.find((page) => `#${page.id}` === location.hash) ?? pages[0];
  for (const page of pages) page.hidden = page !== current;
  document.title = [current.dataset.title, reportTitle].filter(Boolean).join(" · ");
  clearTimeout(scrolling);
  // A link to the front page leads back to where the reader left it.
  place = { scroll: 0, ...(history.state ?? (current === pages[0] && lastPlaces.get(current))) };
  if (place.sort) sortBy(...place.sort);
  const focus = focusable()[place.focus] ?? (previous && current.querySelector("h1"));
  focus?.focus({ preventScroll: true });
  scrollTo(0, place.scroll);
  remember({});
  drawCurrentPage();
}

// A table too wide for the paper is shrunk, since paper does not scroll.
function fitTables() {
  for (const table of document.querySelectorAll(".printed .scroll table")) {
    table.style.zoom = "";
    const fit = table.parentElement.clientWidth / table.offsetWidth;
    if (fit < 1 && document.body.matches(".printing")) table.style.zoom = fit * 0.98;
  }
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("resize", () => document.body.matches(".printing") || drawCurrentPage());
addEventListener("scroll", () => {
  clearTimeout(scrolling); // browsers limit how often the history may be written
  scrolling = setTimeout(() => remember({ scroll: scrollY }), 100);
});
addEventListener("click", () => {
  clearTimeout(scrolling);
  remember({ scroll: scrollY });
}, true);
addEventListener("beforeunload", () => remember({ scroll: scrollY }));
addEventListener("focusin", ({ target }) => remember({ focus: focusable().indexOf(target) }));
addEventListener("beforeprint", () => {
  document.body.classList.add("printing");
  fitTables();
  document.querySelectorAll(".printed .chart").forEach(draw);
});
addEventListener("afterprint", () => {
  document.body.classList.remove("printing");
  fitTables();
  drawCurrentPage();
});

// The leaderboard

const headers = [...document.querySelectorAll(".sortable thead th")];

function sortBy(column, sign) {
  for (const header of headers) header.ariaSort = null;
  headers[column].ariaSort = sign > 0 ? "ascending" : "descending";
  const body = headers[column].closest("table").tBodies[0];
  const compare = (a, b) => {
    if (!("sort" in a.dataset)) return sign * a.textContent.localeCompare(b.textContent);
    // Undefined figures stay last, whichever way the rest go.
    if (!a.dataset.sort || !b.dataset.sort) return !a.dataset.sort - !b.dataset.sort;
    return sign * (a.dataset.sort - b.dataset.sort);
  };
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
}

headers.forEach((header, column) => {
  header.querySelector("button").addEventListener("click", () => {
    const sort = [column, header.ariaSort === "ascending" ? -1 : 1];
    sortBy(...sort);
    remember({ sort });
  });
});

route();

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
