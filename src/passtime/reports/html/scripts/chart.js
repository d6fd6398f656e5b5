// Draws plotly charts in the page's theme, and again when that or their width changes.

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
const charts = new Set();
let plotlyLoading = null;
let chartsBusy = 0;

function loadPlotly() {
  plotlyLoading ??= unpacked("plotly").then((source) => document.head.append(html("script", {}, source)));
  return plotlyLoading;
}

/** plotly reads its labels as a small HTML, so every name that it is given goes through this. */
function asLabel(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function textWidth(text) {
  return ruler.measureText(text).width;
}

/** The text cut to a width in pixels, or nothing if too little of it would be left. */
function fitted(text, width, cut = clipped) {
  if (textWidth(text) <= width) return text;
  for (let length = Math.min(text.length, Math.floor(width / 4)); length > 3; length--) {
    if (textWidth(cut(text, length)) <= width) return cut(text, length);
  }
  return "";
}

function axis(settings = {}) {
  const [gridcolor, zerolinecolor] = [colour("line"), colour("muted")];
  return { gridcolor, zerolinecolor, zeroline: false, automargin: true, fixedrange: true, ...settings };
}

/** The unit in which times up to `ns` read best: its size, and the settings of an axis in it. */
function axisUnit(most, { step, symbols } = costMeasure) {
  const power = Math.max(symbols.findLastIndex((_, at) => step ** at <= most), 0);
  return [step ** power, { ticksuffix: ` ${symbols[power]}`, exponentformat: "none" }];
}

/** The root has `data-ready` while the view is shown and no chart is being drawn. */
async function whileBusy(job) {
  chartsBusy++;
  document.documentElement.removeAttribute("data-ready");
  try {
    await job();
  } finally {
    if (--chartsBusy === 0) document.documentElement.setAttribute("data-ready", "");
  }
}

class Chart {
  /**
   * `figure(width)` gives `{traces, layout}`. The points of a trace with `customdata` pass that on to
   * `describe`, for the lines of a tooltip, and to `onClick`. `restyle()` gives changes to the traces that
   * depend on how they were laid out.
   */
  constructor({ label, height, figure, restyle, describe, onClick, onZoom }) {
    Object.assign(this, { figure, restyle, describe, onClick, onZoom, width: 0, isWired: false });
    this.node = html("div", {
      class: "chart",
      role: "img",
      "aria-label": label,
      style: `min-height: ${height}px`,
    });
    this.height = height;
    this.node.addEventListener("mouseleave", hideTooltip);
    // In a hidden tab it has no width, and what was drawn stays right.
    new ResizeObserver(() => ![0, this.width].includes(this.node.clientWidth) && this.draw()).observe(this.node);
    charts.add(this);
    this.draw();
  }

  draw() {
    if (this.isQueued) return;
    this.isQueued = true;
    const earlier = this.drawing;
    this.drawing = whileBusy(async () => {
      await Promise.allSettled([earlier]);
      await loadPlotly();
      this.isQueued = false;
      this.width = this.node.clientWidth;
      if (!this.width) return;
      const { traces, layout } = this.figure(this.width);
      const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("text") };
      const whole = {
        width: this.width,
        height: this.height,
        font,
        margin: { l: 4, r: 12, t: 8, b: 4 },
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
        showlegend: false,
        hovermode: "closest",
        ...layout,
      };
      const quiet = traces.map((trace) => ({ hoverinfo: trace.customdata ? "none" : "skip", ...trace }));
      await Plotly.react(this.node, quiet, whole, {
        displayModeBar: false,
        showTips: false,
        typesetMath: false,
      });
      if (this.restyle) await Plotly.restyle(this.node, this.restyle());
      if (!this.isWired) this.wire();
    });
  }

  wire() {
    this.isWired = true;
    this.node.on("plotly_hover", ({ points, event }) => {
      showTooltip(this.describe(points[0].customdata), event.clientX, event.clientY);
    });
    this.node.on("plotly_unhover", hideTooltip);
    this.node.on("plotly_relayout", (change) => this.onZoom?.(change));
    for (const name of ["plotly_treemapclick", "plotly_icicleclick", "plotly_click"]) {
      this.node.on(name, ({ points }) => {
        hideTooltip();
        this.onClick?.(points[0].customdata);
        return false; // in place of plotly's own zoom
      });
    }
  }
}

function redrawCharts() {
  for (const chart of charts) if (chart.node.isConnected) chart.draw();
}
