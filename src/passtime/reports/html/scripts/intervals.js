// A chart of estimates with their intervals, one to a line.

const INTERVAL_LINE = 24;
const INTERVAL_LINES = 20;
/** Each has a shape as well as a colour. */
const TONES = {
  worse: { hue: "hot", symbol: "triangle-right" },
  better: { hue: "cool", symbol: "triangle-left" },
  same: { hue: "neutral", symbol: "circle" },
  unsure: { hue: "neutral", symbol: "circle-open" },
};

/**
 * `plot()` gives the `items`, the x axis's `ticks`, and `marks` on it. An item is
 * `{name, value, interval, tone, lines}`, and may have a `label` that is shorter than its name, and a `tag` that is
 * never cut. `onClick` is given an item.
 */
function intervalChart(label, plot, onClick) {
  const figure = (width) => {
    const { items, ticks, marks } = plot();
    const traces = Object.entries(TONES).map(([tone, { hue, symbol }]) => {
      const places = [...items.keys()].filter((at) => items[at].tone === tone);
      const reach = (end) =>
        places.map((at) => Math.abs((items[at].interval?.[end] ?? items[at].value) - items[at].value));
      return {
        type: "scatter",
        mode: "markers",
        x: places.map((at) => items[at].value),
        y: places,
        customdata: places,
        marker: { color: colour(hue), symbol, size: symbol.startsWith("circle") ? 8 : 12 },
        error_x: { symmetric: false, array: reach(1), arrayminus: reach(0), color: colour(hue), width: 4 },
      };
    });
    const line = { color: colour("muted"), width: 1.2, dash: "dash" };
    const layout = {
      height: items.length * INTERVAL_LINE + 50,
      margin: { l: 4, r: 12, t: 8, b: 26 }, // automargin gives up on a chart of one or two lines
      xaxis: axis({ ...ticks, fixedrange: false }),
      yaxis: axis({
        range: [items.length - 0.5, -0.5],
        tickvals: [...items.keys()],
        ticktext: items.map((item) => `${asLabel(itemLabel(item, Math.min(0.45 * width, 340)))} `),
      }),
      shapes: marks.map((x) => ({ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line })),
    };
    return { traces, layout };
  };
  const describe = (at) => [plot().items[at].name, ...plot().items[at].lines];
  return new Chart({ label, height: 70, figure, describe, onClick: (at) => onClick?.(plot().items[at]) });
}

function itemLabel({ name, label, tag }, width) {
  const end = tag ? ` (${tag})` : "";
  return fitted(label ?? name, width - textWidth(end), clippedInside) + end;
}

/** Tells that a chart has only some of the rows. */
function chartedNote(drawn, total, noun) {
  return drawn < total && `The chart has ${number(drawn)} of ${counted(total, noun)}. `;
}

/** Where two tools have a pass of the same name, the tool tells them apart. */
function distinctName(row, rows) {
  return rows.some((other) => other !== row && other.name === row.name)
    ? `${row.tool}:${row.name}`
    : row.name;
}
