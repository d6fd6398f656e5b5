// What changed between two sets of runs, or the means of one set.

const VERDICT_TONES = { slower: "worse", faster: "better", "no change": "same", "not enough data": "unsure" };

function comparisonView({ work, rows, total, has_new }) {
  const change = (row) => (has_new ? row.new_ns - row.base_ns : row.base_ns);
  const relative = (row) => (row.base_ns ? change(row) / row.base_ns : null);
  const margin = (row) => row.interval_ns && Math.floor((row.interval_ns[1] - row.interval_ns[0]) / 2);
  const spell = has_new ? signedCost : cost;
  let isRelative = false;

  const plot = (drawn) => () => {
    const shown = drawn.filter((row) => !isRelative || row.base_ns);
    const [unit, ticks] = axisUnit(largest(shown, (row) => Math.abs(change(row)) + margin(row)));
    const items = shown.map((row) => {
      const scale = isRelative ? row.base_ns / 100 : unit;
      return {
        name: distinctName(row, shown),
        value: change(row) / scale,
        interval: row.interval_ns?.map((ns) => ns / scale),
        tone: has_new ? VERDICT_TONES[row.verdict] : "same",
        lines: [
          has_new && `${cost(row.base_ns)} to ${cost(row.new_ns)}: ${row.verdict}`,
          spell(change(row)) + (has_new && row.base_ns ? ` (${signedPercent(relative(row))})` : ""),
          row.interval_ns && `interval ${row.interval_ns.map(spell).join(" to ")}`,
        ],
      };
    });
    return { items, ticks: isRelative ? { ticksuffix: "%" } : ticks, marks: [0] };
  };
  const label = "Each pass with its interval. The table below has the same figures.";
  const chart = intervalChart(label, plot(rows.slice(0, INTERVAL_LINES)));
  // On one axis, the interval of the whole would dwarf those of the passes.
  const whole = has_new && work ? intervalChart("The change in work", plot([work])) : null;
  const absolute = capitalised(costMeasure.name);
  const scales = choice("Scale", [absolute, "Percent"], absolute, (name) => {
    isRelative = name === "Percent";
    chart.draw();
    whole?.draw();
  });
  const legend = has_new ? "▶ slower, ◀ faster, ● no change, ○ not enough data. " : "";
  const help = hint(
    legend,
    "Whiskers are intervals that hold together 95% of the time. ",
    whole && "Work has an axis of its own. ",
    "Drag to zoom.",
  );

  const name = (text, row) => [text, row.presence !== "both" && html("span", { class: "tag" }, row.presence)];
  const verdict = (text) => html("span", { class: VERDICT_TONES[text] }, text);
  const counts = (row) => {
    const [before, after] = [row.base_count, row.new_count].map(number);
    return row.presence === "both" && before !== after ? `${before} to ${after}` : null;
  };
  const columns = [
    nameColumn("pass", name),
    toolColumn(rows),
    column("base_ns", has_new ? "base" : "mean flat", cost, { rank: has_new && "lesser" }),
    column("new_ns", "new", cost, { rank: "lesser" }),
    has_new && column("change_ns", "change", signedCost, { value: change }),
    column("margin_ns", "±", cost, { value: margin, rank: has_new && "lesser" }),
    has_new && column("change", "% base", signedPercent, { value: relative, rank: "lesser" }),
    has_new && textColumn("verdict", "verdict", { show: verdict }),
    has_new && column("counts", "count", (text) => text, { value: counts, rank: "minor" }),
  ];
  const table = new Table({ rows, total, columns, noun: "pass" });
  const title = has_new ? `Change in flat ${costMeasure.name}` : `Mean flat ${costMeasure.name}`;
  return { nodes: [panel(title, has_new && scales, chart.node, whole?.node, help), table.node] };
}
