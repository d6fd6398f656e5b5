// What changed between two sets of runs, or the means of one set.

const ONE_SIDED_LINES = 4;
const VERDICT_TONES = { slower: "worse", faster: "better", "no change": "same", "not enough data": "unsure" };

function comparisonView(data) {
  const { whole, whole_name, rows, total, has_new, noun, cost_name, words, repeats } = data;
  const change = (row) => (has_new ? row.new_ns - row.base_ns - row.drift_ns : row.base_ns);
  const relative = (row) => (row.base_ns ? change(row) / row.base_ns : null);
  const margin = (row) => row.interval_ns && Math.floor((row.interval_ns[1] - row.interval_ns[0]) / 2);
  const spell = has_new ? signedCost : cost;
  const said = (verdict) => words[verdict] ?? verdict;
  const share = (amount) => signedPercent(amount, repeats && Math.abs(amount) < 0.1 ? 2 : 1);
  let isRelative = false;

  const plot = (drawn) => () => {
    const [unit, ticks] = axisUnit(largest(drawn, (row) => Math.abs(change(row)) + margin(row)));
    const edge = Math.max(100 * largest(drawn, relative), 100);
    const items = drawn.map((row) => {
      const scale = isRelative ? row.base_ns / 100 : unit;
      const name = distinctName(row, drawn);
      return {
        row,
        name,
        label: name === row.name ? row.short : name,
        tag: row.presence !== "both" && row.presence,
        value: scale ? change(row) / scale : change(row) && edge,
        interval: scale ? row.interval_ns?.map((ns) => ns / scale) : null,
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
  const charted = chartedRows(rows, change);
  const chart = intervalChart(label, plot(charted), (item) => table.open(item.row));
  // On one axis, the interval of the whole would dwarf those of the passes.
  const wholeChart = has_new ? intervalChart(`The change in ${whole_name}`, plot([whole])) : null;
  const absolute = capitalised(costMeasure.name);
  const scales = choice("Scale", [absolute, "Percent"], (name) => go({ scale: name === "Percent" && "percent" }));
  const noBase = html("span", {}, `A new ${noun} has no percentage, and is drawn at the right edge. `);
  const legend = has_new ? `▶ ${words.slower}, ◀ ${words.faster}, ● no change, ○ not enough data. ` : "";
  const help = hint(
    chartedNote(charted.length, total, noun),
    legend,
    noBase,
    repeats ? "Whiskers show how closely runs repeat. " : "Whiskers hold together 95% of the time. ",
    has_new && `${capitalised(whole_name)} has an axis of its own. `,
    "Drag to zoom.",
  );

  const name = (_, row) => [row.label, row.presence !== "both" && html("span", { class: "tag" }, row.presence)];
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
    has_new && column("change_ns", "change", signedCost, { value: change, rank: "lesser" }),
    column("margin_ns", "±", cost, { value: margin, rank: has_new && "lesser" }),
    has_new && column("change", "% base", (part, row) => (row.presence === "new" ? "new" : share(part)), { value: relative }),
    rows.some((row) => row.presence !== "both") &&
      column("presence", "only in", (side) => side, { value: (row) => ({ new: "new", vanished: "base" })[row.presence], rank: "minor" }),
    has_new && textColumn("verdict", "verdict", { show: verdict }),
    has_new && column("counts", "count", (text) => text, { value: counts, rank: "minor" }),
  ];
  const table = new Table({ rows, total, columns, noun });
  const title = has_new ? `Change in ${cost_name}` : `Mean ${cost_name}`;
  const show = (state) => {
    const wasRelative = isRelative;
    isRelative = has_new && state.get("scale") === "percent";
    scales.set(isRelative ? "Percent" : absolute);
    noBase.hidden = !isRelative || charted.every((row) => row.base_ns);
    if (isRelative !== wasRelative) for (const each of [chart, wholeChart]) each.draw();
    table.show(state);
  };
  const nodes = [panel(title, has_new && scales, chart.node, wholeChart?.node, help), table.node];
  return { nodes, show, reveal: (state) => table.reveal(state) };
}

/** The first rows, and the largest that are new or have vanished, however many others changed. */
function chartedRows(rows, change) {
  const oneSided = ["new", "vanished"].flatMap((presence) =>
    rows
      .filter((row) => row.presence === presence)
      .sort((a, b) => Math.abs(change(b)) - Math.abs(change(a)))
      .slice(0, ONE_SIDED_LINES),
  );
  return rows.filter((row, at) => at < INTERVAL_LINES || oneSided.includes(row));
}

/** Counters, or the code that functions executed, on each side. */
function countsView({ rows, total, noun, unit }) {
  const hasNew = rows[0].new != null;
  const relative = (row) => (row.base ? (row.new - row.base) / Math.abs(row.base) : null);
  const signedNumber = (count) => (count > 0 ? "+" : "") + number(count);
  const marked = (share, row) => html("span", { class: !row.has_changed && "muted" }, row.base || !row.new ? signedPercent(share) : "new");
  const columns = [
    nameColumn(noun, (_, row) => [row.label, row.text && html("code", { class: "folder home" }, row.text)]),
    column("base", hasNew ? "base" : "mean", number, { rank: hasNew && "lesser" }),
    hasNew && column("new", "new", number),
    hasNew && column("difference", "change", signedNumber, { value: (row) => row.new - row.base, rank: "lesser" }),
    hasNew && column("change", "% base", marked, { value: relative }),
  ];
  return tableView({ rows, total, columns, noun }, unit && hint(`${capitalised(unit)} executed in each ${noun}.`));
}
