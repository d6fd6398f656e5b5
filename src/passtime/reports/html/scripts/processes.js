// The processes on a timeline with the critical path, and their table.

const LEAST_LANE = 5;
const TIMELINE_HEIGHT = 440;

function processesView({ rows, total, has_timeline, ...given }) {
  for (const row of rows) row.name = `${row.program} ${row.file ?? ""}`.trim();
  const name = (_, row) => [
    processLabel(row),
    html("span", { class: "folder" }, splitPath(row.file ?? "")[0]),
  ];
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
  const timeline = has_timeline && new Timeline(rows, memory.show, (index) => table.reveal(index));
  const detail = (row) => [
    wholeName(row.name),
    lists(costList(`Costliest passes, by flat ${costMeasure.name}`, row.passes)),
    timeline &&
      html("button", { type: "button", onclick: () => timeline.reveal(row) }, "Show on the timeline"),
  ];
  const words = (row) => `${row.name} ${row.pid ?? ""}`;
  const table = new Table({ rows, total, columns, noun: "process", sort: "work_ns", detail, words });
  const none = hint(
    "There is no timeline, since the processes' starts and ends are not all known on one clock.",
  );
  return {
    nodes: [timeline ? timeline.node : none, table.node],
    reveal: (item) => table.reveal(Number(item)),
  };
}

function processLabel(row) {
  return row.file ? `${row.program} ${splitPath(row.file)[1]}` : row.program;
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
    this.range = [0, this.endNs];
    this.showsDrivers = rows.every((row) => row.is_driver);
    this.chart = new Chart({
      label: "The processes over time. The table below has the same figures.",
      height: 80,
      figure: (width) => this.figure(width),
      describe: (at) => this.describe(rows[at]),
      onClick: onPick,
      onZoom: (change) => this.follow(change),
    });
    this.drivers = checkbox("Show drivers", this.showsDrivers, (shows) => {
      this.showsDrivers = shows;
      this.chart.draw();
    });
    const onclick = () => this.zoom(0, this.endNs);
    const controls = [
      html("span", {}, swatch("var(--hot)"), "critical path"),
      html("span", {}, swatch("var(--cool)"), "others"),
      rows.some((row) => row.is_driver) && this.drivers,
      html("button", { type: "button", onclick }, "Whole run"),
    ];
    const help = hint(
      "The critical path, on top, is the chain of processes that ends last. It is inferred from who started whom ",
      "and when. Drivers only wait for other processes. Drag to zoom; click a process to open it.",
    );
    this.node = panel("Timeline", controls, this.chart.node, help);
  }

  zoom(startNs, endNs) {
    this.range = [startNs, endNs];
    this.chart.draw();
  }

  follow(change) {
    const [start, end] = change["xaxis.range"] ?? [change["xaxis.range[0]"], change["xaxis.range[1]"]];
    if (change["xaxis.autorange"]) this.zoom(0, this.endNs);
    else if (start != null && end != null) this.zoom(start * this.unit, end * this.unit);
  }

  reveal(row) {
    const margin = Math.max(row.end_ns - row.start_ns, 1000);
    this.marked = row;
    if (row.is_driver && !this.showsDrivers) this.drivers.querySelector("input").click();
    this.zoom(Math.max(row.start_ns - margin, 0), Math.min(row.end_ns + margin, this.endNs));
    this.node.scrollIntoView({ block: "nearest" });
  }

  figure(width) {
    const [from, to] = this.range;
    const [lanes, count] = packedLanes(this.rows.filter((row) => this.showsDrivers || !row.is_driver));
    const laneHeight = Math.max(Math.min(TIMELINE_HEIGHT / count, 34), count > 200 ? 1 : LEAST_LANE);
    const shown = [...lanes.keys()].filter((row) => row.end_ns >= from && row.start_ns <= to);
    const places = new Map(this.rows.map((row, at) => [row, at]));
    const pixel = (to - from) / width;
    const start = (row) => Math.max(row.start_ns, from);
    const length = (row) => Math.max(Math.min(row.end_ns, to) - start(row), 1.5 * pixel);
    const label = (row) => {
      const room = length(row) / pixel - 12;
      if (room < 10 || laneHeight < 16) return "";
      return asLabel(
        fitted(
          textWidth(processLabel(row)) > room && row.file ? splitPath(row.file)[1] : processLabel(row),
          room,
        ),
      );
    };
    const [ground, hot, cool, text] = ["panel", "hot", "cool", "text"].map(colour);
    const strength = (row) => (row.is_driver ? 0.22 : laneHeight < 16 ? 0.9 : 0.5);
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
