// How each pass's time grows with the size of the input.

function scalingView({ rows, total, sizes }) {
  const power = (exponent) => (exponent == null ? UNKNOWN_MARK : fixed(exponent, 2));
  const interval = (row) => row.interval?.map(power).join(" to ");
  const fitted = rows.filter((row) => row.exponent != null);
  const items = fitted.slice(0, INTERVAL_LINES).map((row, _, shown) => ({
    row,
    name: distinctName(row, shown),
    value: row.exponent,
    interval: row.interval,
    tone: row.is_superlinear ? "worse" : row.interval ? "same" : "unsure",
    lines: [`exponent ${power(row.exponent)}`, row.interval && `95% interval ${interval(row)}`],
  }));
  const exponents = intervalChart("Each pass's exponent. The table below has the same figures.", () => ({
    items,
    ticks: {},
    marks: [1, 2],
  }), (item) => view.table.open(item.row));
  const plots = fitted.slice(0, SMALL_PLOTS).map((row) => {
    const slope = html(
      "span",
      { class: row.is_superlinear ? "worse" : "muted" },
      "n",
      html("sup", {}, power(row.exponent)),
    );
    return html(
      "div",
      {},
      html("h3", {}, slope, " ", plotTitle(row)),
      growthChart(row, sizes).node,
    );
  });
  const growth = (is) => is && html("span", { class: "worse" }, "superlinear");
  const columns = [
    nameColumn("pass"),
    toolColumn(rows),
    column("largest_ns", `at ${number(sizes.at(-1))}`, cost),
    column("exponent", "exponent", power),
    column("interval", "95% interval", (_, row) => interval(row) ?? UNKNOWN_MARK, {
      value: (row) => row.interval?.[0],
      rank: "lesser",
    }),
    column("is_superlinear", "growth", growth, { rank: "lesser" }),
  ];
  const detail = (row) => growthChart(row, sizes).node;
  const help =
    "A point is a run. The wedge is the slope's 95% interval, and the dotted line is linear growth.";
  const legend =
    "▶ superlinear. Whiskers are 95% intervals. The dashed lines are linear and quadratic growth.";
  const charts = [
    panel(`Flat ${costMeasure.name} by size`, null, html("div", { class: "plots" }, plots), hint(help)),
    panel("Exponents", null, exponents.node, hint(chartedNote(items.length, total, "pass"), legend)),
  ];
  const view = tableView({ rows, total, columns, noun: "pass", detail }, fitted.length > 0 && charts);
  return view;
}

function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

function logTicks(times) {
  const steps = Math.max(...times) > 300 * Math.min(...times) ? [1] : [1, 2, 5];
  const tickvals = Array.from({ length: 14 }, (_, power) => steps.map((step) => step * 10 ** power)).flat();
  return { tickvals, ticktext: tickvals.map((ns) => cost(ns).replace(/\.0+ /, " ")) };
}

function growthChart(row, sizes) {
  const points = row.points.filter(([, ns]) => ns > 0);
  const figure = () => {
    const hue = colour(row.is_superlinear ? "hot" : "cool");
    const [x, y] = [points.map(([n]) => n), points.map(([, ns]) => ns)];
    const traces = [
      { type: "scatter", mode: "markers", x, y, customdata: [...x.keys()], marker: { color: hue } },
    ];
    if (row.exponent != null) {
      const [low, high] = [Math.min(...x), Math.max(...x)];
      const middle = Math.sqrt(low * high);
      const level = median(x.map((n, at) => y[at] * (middle / n) ** row.exponent));
      const span = [low, middle, high];
      const line = (slope, more) => ({
        type: "scatter",
        mode: "lines",
        x: span,
        y: span.map((n) => level * (n / middle) ** slope),
        ...more,
      });
      const wedge = (row.interval ?? []).map((slope, at) =>
        line(slope, { line: { width: 0 }, fill: at ? "tonexty" : "none", fillcolor: translucent(hue, 0.2) }),
      );
      const linear = line(1, { line: { color: colour("muted"), width: 1, dash: "dot" } });
      traces.unshift(...wedge, linear, line(row.exponent, { line: { color: hue, width: 1.5 } }));
    }
    const layout = {
      xaxis: axis({ type: "log", tickvals: sizes, ticktext: sizes.map(number) }),
      yaxis: axis({ type: "log", ...logTicks(traces.flatMap((trace) => trace.y)) }),
    };
    return { traces, layout };
  };
  const describe = (at) => [row.name, `${cost(points[at][1])} at ${number(points[at][0])}`];
  return new Chart({
    label: `${row.name} by size, on logarithmic axes`,
    height: PLOT_HEIGHT,
    figure,
    describe,
  });
}
