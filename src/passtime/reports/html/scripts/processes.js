// The processes on a timeline with the critical path, and their table.

const TIMELINE_HEIGHT = 440;
const [NAMED_LANE, WIDEST_LANE, THIN_LANE] = [18, 34, 5];
const MOST_NAMED_LANES = 140;

function processesView({ rows, total, has_timeline, ...given }) {
  const name = (_, row) => [row.label, row.file && folderOf(row.file, row.subject)];
  const exit = (status) => (status < 0 ? `signal ${-status}` : String(status ?? UNKNOWN_MARK));
  const figures = givenColumns(given);
  const memory = figures.pop();
  const columns = [
    nameColumn("process", name),
    column("pid", "pid", (pid) => String(pid ?? UNKNOWN_MARK), { rank: "minor" }),
    figures,
    column("critical_ns", "critical path", (ns) => (ns == null ? "" : duration(ns))),
    memory,
    column("status", "exit", (status) => html("span", { class: status ? "worse" : null }, exit(status)), {
      rank: "lesser",
    }),
  ];
  const timeline = has_timeline && new Timeline(rows, memory.show, (index) => table.open(rows[index]));
  const detail = (row) => [
    wholeName(row.name),
    lists(costList(`Costliest passes, by flat ${costMeasure.name}`, row.passes)),
    hint(
      timeline && html("button", { type: "button", onclick: () => timeline.reveal(row) }, "Show on the timeline"),
      " ",
      row.href && link({ name: row.file, label: "Open its file", href: row.href }),
    ),
  ];
  const words = (row) => `${row.name} ${row.pid ?? ""}`;
  const table = new Table({ rows, total, columns, noun: "process", sort: "work_ns", detail, words });
  const none = hint(
    "There is no timeline, since the processes' starts and ends are not all known on one clock.",
  );
  return {
    nodes: [timeline ? timeline.node : none, table.node],
    show: (state) => [table, timeline].forEach((part) => part && part.show(state)),
    reveal: (state) => (state.has("q") && !state.has("row") ? table.search.focus() : table.reveal(state)),
  };
}

function laneHeightOf(count) {
  if (count > MOST_NAMED_LANES) return count > 400 ? 1 : THIN_LANE;
  return Math.max(Math.min(TIMELINE_HEIGHT / count, WIDEST_LANE), NAMED_LANE);
}

/** A lane for each process, so that none overlap. The critical path has the first lanes. */
function packedLanes(rows) {
  const lanes = new Map();
  let count = 0;
  for (const isCritical of [true, false]) {
    const group = rows.filter((row) => (row.critical_ns != null) === isCritical);
    const ends = [];
    for (const row of group.sort((a, b) => a.start_ns - b.start_ns || b.end_ns - a.end_ns)) {
      const free = ends.findIndex((end) => end <= row.start_ns);
      const lane = free < 0 ? ends.length : free;
      ends[lane] = row.end_ns;
      lanes.set(row, count + lane);
    }
    count += ends.length;
  }
  return [lanes, count];
}

class Timeline {
  constructor(rows, showMemory, onPick) {
    Object.assign(this, { rows, showMemory });
    this.endNs = largest(rows, (row) => row.end_ns) || 1;
    [this.unit, this.ticks] = axisUnit(this.endNs, TIME);
    this.range = [];
    this.chart = new Chart({
      label: "The processes over time. The table below has the same figures.",
      height: 80,
      figure: (width) => this.figure(width),
      describe: (at) => this.describe(rows[at]),
      onClick: onPick,
      onZoom: (change) => this.follow(change),
    });
    this.drivers = checkbox("Show drivers", (shows) => go({ drivers: shows && "shown" }));
    this.crowded = html("span", { hidden: true }, " So many ran at once that only the table has their names.");
    const onclick = () => go({ from: null, to: null });
    const controls = [
      html("span", {}, swatch("var(--hot)"), "critical path"),
      html("span", {}, swatch("var(--cool)"), "others"),
      rows.some((row) => row.is_driver) && !rows.every((row) => row.is_driver) && this.drivers,
      html("button", { type: "button", onclick }, "Whole run"),
    ];
    const help = hint(
      "The critical path, on top, is the chain of processes that ends last. It is inferred from who started whom ",
      "and when. Drivers only wait for other processes. Drag to zoom; click a process to open it.",
      this.crowded,
    );
    this.node = panel("Timeline", controls, this.chart.node, help);
  }

  /** Its state is `from` and `to` in nanoseconds, `drivers`, and the process to `mark`. */
  show(state) {
    const [from, to] = [Number(state.get("from")) || 0, Number(state.get("to")) || this.endNs];
    const drawn = [this.range.join(), this.showsDrivers, this.marked];
    this.range = from < to ? [from, to] : [0, this.endNs];
    this.marked = this.rows.find((row) => row.id === state.get("mark"));
    this.showsDrivers = state.has("drivers") || this.rows.every((row) => row.is_driver);
    this.drivers.set(this.showsDrivers);
    if ([this.range.join(), this.showsDrivers, this.marked].some((part, at) => part !== drawn[at])) this.chart.draw();
  }

  follow(change) {
    const [start, end] = change["xaxis.range"] ?? [change["xaxis.range[0]"], change["xaxis.range[1]"]];
    if (change["xaxis.autorange"]) go({ from: null, to: null });
    else if (start != null && end != null) go({ from: Math.round(start * this.unit), to: Math.round(end * this.unit) });
  }

  reveal(row) {
    const margin = Math.max(row.end_ns - row.start_ns, 1000);
    const [from, to] = [Math.max(row.start_ns - margin, 0), Math.min(row.end_ns + margin, this.endNs)];
    go({ from, to, mark: row.id, ...(row.is_driver && { drivers: "shown" }) });
    this.node.scrollIntoView({ block: "nearest" });
  }

  figure(width) {
    const [from, to] = this.range;
    const [lanes, count] = packedLanes(this.rows.filter((row) => this.showsDrivers || !row.is_driver));
    const laneHeight = laneHeightOf(count);
    this.crowded.hidden = laneHeight >= NAMED_LANE;
    const shown = [...lanes.keys()].filter((row) => row.end_ns >= from && row.start_ns <= to);
    const places = new Map(this.rows.map((row, at) => [row, at]));
    const pixel = (to - from) / width;
    const start = (row) => Math.max(row.start_ns, from);
    const length = (row) => Math.max(Math.min(row.end_ns, to) - start(row), 1.5 * pixel);
    const label = (row) => {
      const room = length(row) / pixel - 12;
      if (room < 10 || laneHeight < NAMED_LANE) return "";
      const subject = row.subject ?? row.program;
      const whole = [row.label, subject].find((text) => textWidth(text) <= room);
      return asLabel(whole ?? fitted(subject.replace(/(?<=\w)\.\w+$/, ""), room, clippedInside));
    };
    const [ground, hot, cool, text] = ["panel", "hot", "cool", "text"].map(colour);
    const strength = (row) => (row.is_driver ? 0.22 : laneHeight < NAMED_LANE ? 0.9 : 0.5);
    const trace = {
      type: "bar",
      orientation: "h",
      y: shown.map((row) => lanes.get(row)),
      base: shown.map((row) => start(row) / this.unit),
      x: shown.map((row) => length(row) / this.unit),
      width: 0.86,
      text: shown.map(label),
      textposition: "inside",
      insidetextanchor: "start",
      textangle: 0,
      textfont: { color: text },
      customdata: shown.map((row) => places.get(row)),
      marker: {
        color: shown.map((row) => mixed(row.critical_ns == null ? cool : hot, ground, strength(row))),
        line: {
          color: shown.map((row) => (row === this.marked ? text : ground)),
          width: shown.map((row) =>
            row === this.marked ? 2 : length(row) > 4 * pixel && laneHeight > 3 ? 1 : 0,
          ),
        },
      },
    };
    const layout = {
      height: count * laneHeight + 44,
      barmode: "overlay",
      margin: { l: 12, r: 12, t: 8, b: 28 },
      xaxis: axis({ ...this.ticks, range: [from / this.unit, to / this.unit], fixedrange: false }),
      yaxis: axis({ visible: false, range: [count - 0.5, -0.5] }),
    };
    return { traces: [trace], layout };
  }

  describe(row) {
    return [
      row.name,
      `${duration(row.end_ns - row.start_ns)}, from ${duration(row.start_ns)} to ${duration(row.end_ns)}`,
      `work ${cost(row.work_ns)}, CPU ${duration(row.cpu_ns)}, memory ${this.showMemory(row.peak_bytes)}`,
      row.critical_ns != null && `${duration(row.critical_ns)} on the critical path`,
    ];
  }
}
