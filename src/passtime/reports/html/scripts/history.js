// Each pass's time over the commits of one series.

const SMALL_PLOTS = 6;
const PLOT_HEIGHT = 210;

function historyView({ commits, labels, rows, total, span }) {
  const first = (row) => row.times_ns.find((ns) => ns != null);
  const greatestStep = (row) =>
    row.steps.map(({ ratio }) => ratio - 1).sort((a, b) => Math.abs(b) - Math.abs(a))[0];
  const step = ({ ratio, at }) =>
    html("div", { class: ratio > 1 ? "worse" : "better" }, `${signedPercent(ratio - 1)} at ${labels[at]}`);
  const columns = [
    nameColumn("pass"),
    toolColumn(rows.filter((row) => row.tool)),
    column("first_ns", "first", cost, { value: first, rank: "lesser" }),
    column("trend", "", (_, row) => sparkline(row.times_ns, span), { value: first, rank: "lesser" }),
    column("latest_ns", "latest", cost, { value: (row) => row.times_ns.at(-1), rank: "lesser" }),
    column("noise", "noise", percent, { rank: "minor" }),
    column("step", "steps", (_, row) => html("div", { class: "steps" }, row.steps.map(step)), { value: greatestStep }),
  ];
  const chart = (row) => trendChart(row, commits, labels, span).node;
  const plots = rows.slice(0, SMALL_PLOTS).map((row) => {
    const title = html("h3", {}, plotTitle(row), " ", html("span", { class: "muted" }, row.tool));
    return html("div", {}, title, chart(row));
  });
  const help = hint(
    "A point is the median of a commit's runs, and its whisker their range. The band is the level between steps, ",
    "give or take twice the noise from commit to commit. Dotted lines are steps. Open a row for any other pass.",
  );
  const above = panel(`Flat ${costMeasure.name} by commit`, null, html("div", { class: "plots" }, plots), help);
  return tableView({ rows, total, columns, noun: "pass", detail: chart }, above);
}

/** It links to the plot's row, in the section that is being made. */
function plotTitle(row) {
  const section = document.querySelector("[role=tab][aria-selected=true]").hash.split("?")[0];
  return link({ name: row.name, href: `${section}?${changedState("", { row: row.id })}` });
}

/** It spans at least the share `span` of the cost, so that noise does not look like a change. */
function trendRange(times, span) {
  const known = times.filter((ns) => ns != null);
  const [low, high] = [known.reduce((a, b) => Math.min(a, b)), largest(known, (ns) => ns)];
  const half = 0.55 * Math.max(high - low, span * low, 1);
  return [Math.max((low + high) / 2 - half, 0), (low + high) / 2 + half];
}

function sparkline(times, span) {
  const [low, high] = trendRange(times, span);
  const point = (ns, at) =>
    ns == null ? [] : `${(120 * at) / (times.length - 1 || 1)},${(20 * (high - ns)) / (high - low)}`;
  const line = svg("polyline", { points: times.flatMap(point).join(" ") });
  return svg("svg", { class: "spark", viewBox: "0 0 120 20", "aria-hidden": "true" }, line);
}

function trendChart(row, commits, labels, span) {
  const { times_ns: times, ranges_ns: ranges } = row;
  const [unit, ticks] = axisUnit(largest(times, (ns) => ns));
  const spread = Math.exp(2 * (row.noise ?? 0));
  const figure = (width) => {
    const reach = (end) => times.map((ns, at) => (ns == null ? 0 : Math.abs(ranges[at][end] - ns) / unit));
    const whiskers = { symmetric: false, array: reach(1), arrayminus: reach(0), width: 0, thickness: 1 };
    const trace = {
      type: "scatter",
      mode: "lines+markers",
      y: times.map((ns) => (ns == null ? null : ns / unit)),
      customdata: [...times.keys()],
      line: { color: colour("cool"), width: 1.3 },
      marker: { size: times.length > 80 ? 2 : 5 },
      error_y: { ...whiskers, color: translucent(colour("cool"), 0.6) },
    };
    const bands = row.levels.map(({ first, last, ns }) => ({
      type: "rect",
      layer: "below",
      ...{ x0: first - 0.5, x1: last + 0.5, y0: ns / spread / unit, y1: (ns * spread) / unit },
      fillcolor: translucent(colour("neutral"), 0.22),
      line: { width: 0 },
    }));
    const tone = (step) => colour(step.ratio > 1 ? "hot-text" : "accent");
    const steps = row.steps.map((step) => ({
      type: "line",
      ...{ x0: step.at - 0.5, x1: step.at - 0.5, yref: "paper", y0: 0, y1: 1 },
      line: { color: tone(step), width: 1.5, dash: "dot" },
    }));
    const annotations = row.steps.map((step) => ({
      ...{ x: step.at - 0.5, yref: "paper", y: 1, yanchor: "bottom", showarrow: false },
      text: signedPercent(step.ratio - 1),
      font: { color: tone(step) },
    }));
    const room = Math.max(110, 9 * largest(labels, (label) => label.length));
    const every = Math.ceil(commits.length / Math.max(Math.floor(width / room), 1));
    const tickvals = [...commits.keys()].filter((at) => at % every === 0);
    const ticktext = tickvals.map((at) => asLabel(labels[at]));
    const layout = {
      margin: { l: 4, r: 12, t: 20, b: 4 },
      hovermode: "x",
      xaxis: axis({
        tickvals,
        ticktext,
        tickangle: 0,
        ticks: "outside",
        tickcolor: colour("muted"),
        showgrid: false,
        showspikes: false,
        fixedrange: false,
      }),
      yaxis: axis({ ...ticks, nticks: 6, range: trendRange(ranges.flat(), span).map((ns) => ns / unit) }),
      shapes: [...bands, ...steps],
      annotations,
    };
    return { traces: [trace], layout };
  };
  const describe = (at) => {
    const step = row.steps.find((each) => each.at === at);
    return [
      commits[at],
      `${row.name}: ${cost(times[at])}`,
      ranges[at] && ranges[at][0] < ranges[at][1] && `runs from ${ranges[at].map(cost).join(" to ")}`,
      step && `step from ${cost(step.before_ns)} to ${cost(step.after_ns)}`,
    ];
  };
  return new Chart({ label: `${row.name} over the commits`, height: PLOT_HEIGHT, figure, describe });
}
