// <plotly-chart>: draws a figure from capacity/reports/charts.py in the present theme.
import { cssValue, withOpacity } from "./colours.js";

const CONFIG = { displayModeBar: false, showTips: false };
const NARROW_PX = 400;
const COLOUR_KEY = /color(way)?$/;
const THEME_COLOUR = /^var\((--[\w-]+)\)(?:\/([\d.]+))?$/;

let plotly;

function loadPlotly({ library, skipStyles }) {
  plotly ??= new Promise((resolve, reject) => {
    // plotly.js adds its map styles inline, which the content security policy forbids, unless their id is taken.
    for (const id of skipStyles.split(" "))
      document.head.append(Object.assign(document.createElement("template"), { id }));
    const script = Object.assign(document.createElement("script"), { src: library, onerror: reject });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  });
  return plotly;
}

function resolveColour(value) {
  if (Array.isArray(value)) return value.map(resolveColour);
  const [, name, opacity] = THEME_COLOUR.exec(value) ?? [];
  if (!name) return value;
  return opacity ? withOpacity(cssValue(name), opacity) : cssValue(name);
}

function template({ crowded }) {
  const [text, muted, border, surface] = ["--text", "--muted", "--border", "--surface"].map(cssValue);
  const font = { family: cssValue("--font"), size: 12, color: muted };
  const axis = {
    automargin: true,
    fixedrange: true,
    gridcolor: border,
    zerolinecolor: cssValue("--border-strong"),
    ticklabelstandoff: 6,
  };
  return {
    layout: {
      font,
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      colorway: Array.from({ length: 10 }, (_, index) => cssValue(`--series-${index + 1}`)),
      margin: { t: 20, r: 12, b: 8, l: 8 },
      xaxis: crowded ? { ...axis, nticks: 3 } : axis,
      yaxis: axis,
      barcornerradius: 2,
      bargap: 0.3,
      legend: { orientation: "h", x: 0, y: 0, yref: "container", yanchor: "bottom", traceorder: "normal" },
      hoverlabel: {
        bgcolor: surface,
        bordercolor: cssValue("--border-strong"),
        font: { ...font, color: text },
        namelength: -1,
      },
    },
  };
}

// The server draws the shorter period anew, as it may have finer data for it.
function zoom(address, { "xaxis.range[0]": from, "xaxis.range[1]": to }) {
  if (!from || !to) return;
  const url = new URL(address, location);
  for (const [name, time] of Object.entries({ from, to })) url.searchParams.set(name, time.slice(0, 16).replace(" ", "T"));
  location.assign(url);
}

class PlotlyChart extends HTMLElement {
  #redraw = () => this.#draw();
  #resizes = new ResizeObserver(this.#redraw);
  #plot = document.createElement("div");

  connectedCallback() {
    this.replaceChildren(this.#plot);
    this.#resizes.observe(this);
    document.addEventListener("themechange", this.#redraw);
  }

  disconnectedCallback() {
    this.#resizes.disconnect();
    document.removeEventListener("themechange", this.#redraw);
    window.Plotly?.purge(this.#plot);
  }

  async #draw() {
    const Plotly = await loadPlotly(this.dataset);
    if (!this.clientWidth) return;
    const { data, layout } = JSON.parse(this.dataset.figure, (key, value) =>
      COLOUR_KEY.test(key) ? resolveColour(value) : value,
    );
    const size = { width: this.clientWidth, height: layout.height ?? this.clientHeight };
    this.style.height = `${size.height}px`;
    // On a touch screen a drag scrolls the page.
    const drag = matchMedia("(pointer: coarse)").matches ? { dragmode: false } : {};
    // The names beside horizontal bars leave a narrow chart little room for its scale.
    const crowded = size.width < NARROW_PX && data.some((trace) => trace.orientation === "h");
    await Plotly.react(this.#plot, data, { template: template({ crowded }), ...layout, ...size, ...drag }, CONFIG);
    this.#plot.removeAllListeners("plotly_click");
    this.#plot.on("plotly_click", ({ points: [point] }) => {
      const link = (layout.meta ?? point.data.meta)?.links?.[point.pointIndex];
      if (link) location.assign(link);
    });
    this.#plot.removeAllListeners("plotly_relayout");
    if (layout.meta?.zoom) this.#plot.on("plotly_relayout", (changes) => zoom(layout.meta.zoom, changes));
    this.removeAttribute("aria-busy");
  }
}

customElements.define("plotly-chart", PlotlyChart);
