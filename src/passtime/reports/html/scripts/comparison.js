// What changed between two sets of runs, or the means of one set.

const VERDICT_TONES = { slower: "worse", faster: "better", "no change": "same", "not enough data": "unsure" };

function comparisonView(data) {
  const { whole, whole_name, rows, labels, total, has_new, noun, cost_name, words, repeats } = data;
  const change = (row) => (has_new ? row.new_ns - row.base_ns - row.drift_ns : row.base_ns);
  const relative = (row) => (row.base_ns ? change(row) / row.base_ns : null);
  const margin = (row) => row.interval_ns && Math.floor((row.interval_ns[1] - row.interval_ns[0]) / 2);
  const spell = has_new ? signedCost : cost;
  const said = (verdict) => words[verdict] ?? verdict;
  const share = (amount) => signedPercent(amount, repeats && Math.abs(amount) < 0.1 ? 2 : 1);
  let isRelative = false;

  const plot = (drawn) => () => {
    const shown = drawn.filter((row) => !isRelative || row.base_ns);
    const [unit, ticks] = axisUnit(largest(shown, (row) => Math.abs(change(row)) + margin(row)));
    const items = shown.map((row) => {
      const scale = isRelative ? row.base_ns / 100 : unit;
      return {
        name: distinctName(row, shown),
        label: row.tool ? null : labels[rows.indexOf(row)],
        value: change(row) / scale,
        interval: row.interval_ns?.map((ns) => ns / scale),
        tone: has_new ? VERDICT_TONES[row.verdict] : "same",
        lines: [
          has_new && `${cost(row.base_ns)} to ${cost(row.new_ns)}: ${said(row.verdict)}`,
          spell(change(row)) + (has_new && row.base_ns ? ` (${share(relative(row))})` : ""),
          row.interval_ns && `interval ${row.interval_ns.map(spell).join(" to ")}`,
        ],
      };
    });
    return { items, ticks: isRelative ? { ticksuffix: "%" } : ticks, marks: [0] };
  };
  const label = `Each ${noun} with its interval. The table below has the same figures.`;
  const chart = intervalChart(label, plot(rows.slice(0, INTERVAL_LINES)));
  // On one axis, the interval of the whole would dwarf those of the passes.
  const wholeChart = has_new ? intervalChart(`The change in ${whole_name}`, plot([whole])) : null;
  const absolute = capitalised(costMeasure.name);
  const scales = choice("Scale", [absolute, "Percent"], absolute, (name) => {
    isRelative = name === "Percent";
    chart.draw();
    wholeChart?.draw();
  });
  const legend = has_new ? `▶ ${words.slower}, ◀ ${words.faster}, ● no change, ○ not enough data. ` : "";
  const help = hint(
    legend,
    repeats ? "Whiskers show how closely runs repeat. " : "Whiskers hold together 95% of the time. ",
    has_new && `${capitalised(whole_name)} has an axis of its own. `,
    "Drag to zoom.",
  );

  const name = (text, row) => [text, row.presence !== "both" && html("span", { class: "tag" }, row.presence)];
  const verdict = (text) => html("span", { class: VERDICT_TONES[text] }, said(text));
  const counts = (row) => {
    const [before, after] = [row.base_count, row.new_count].map(number);
    return row.presence === "both" && before !== after ? `${before} to ${after}` : null;
  };
  const columns = [
    nameColumn(noun, name),
    toolColumn(rows),
    column("base_ns", has_new ? "base" : `mean ${cost_name.split(" ")[0]}`, cost, { rank: has_new && "lesser" }),
    column("new_ns", "new", cost, { rank: "lesser" }),
    has_new && column("change_ns", "change", signedCost, { value: change }),
    column("margin_ns", "±", cost, { value: margin, rank: has_new && "lesser" }),
    has_new && column("change", "% base", share, { value: relative, rank: "lesser" }),
    has_new && textColumn("verdict", "verdict", { show: verdict }),
    has_new && column("counts", "count", (text) => text, { value: counts, rank: "minor" }),
  ];
  const table = new Table({ rows, total, columns, noun });
  const title = has_new ? `Change in ${cost_name}` : `Mean ${cost_name}`;
  return { nodes: [panel(title, has_new && scales, chart.node, wholeChart?.node, help), table.node] };
}

/** Counters, or the code that functions executed, on each side. */
function countsView({ rows, total, noun }) {
  const hasNew = rows[0].new != null;
  const relative = (row) => (row.base ? (row.new - row.base) / Math.abs(row.base) : null);
  const marked = (share, row) => html("span", { class: !row.has_changed && "muted" }, signedPercent(share));
  const columns = [
    nameColumn(noun),
    column("base", hasNew ? "base" : "mean", number),
    hasNew && column("new", "new", number),
    hasNew && column("change", "% base", marked, { value: relative }),
  ];
  return { nodes: [new Table({ rows, total, columns, noun }).node] };
}
