// The call tree as a treemap or an icicle, with the same zoom as a list for the keyboard.

const TREE_HEIGHT = 500;
const ICICLE_ROW = 46;

function treeView(data) {
  if (!Object.values(data.tree.cumulative).some(Boolean)) {
    return { nodes: [panel("Call tree", null, hint("No pass has a place in the call tree."))] };
  }
  const explorer = new TreeExplorer(data);
  return { nodes: [explorer.node], show: (state) => explorer.show(state), reveal: (state) => explorer.reveal(state) };
}

/** Its state is `zoom`, the path to a node, or `find`, a pass; and `chart`, `measure` and `wrappers`. */
class TreeExplorer {
  constructor({ tree, unwrapped, hide_wrappers, measures, order, whole, unnested }) {
    this.full = linkedTree(tree);
    this.unwrapped = unwrapped && linkedTree(unwrapped);
    Object.assign(this, { whole, hidesAtFirst: hide_wrappers });
    const offered = measures.filter((each, at) => at === 0 || tree.cumulative[each.name]);
    this.measures = offered.filter((each) => tree.cumulative[each.name]);
    this.firstMeasure = this.measures.find((each) => each.name === order) ?? this.measures[0];
    const names = offered.map((each) => capitalised(each.name));
    this.trail = html("div", { class: "trail", role: "navigation", "aria-label": "Zoom" });
    this.inside = html("div", { class: "inside" });
    this.chart = new Chart({
      label: "The call tree. The list beside it has the same figures.",
      height: TREE_HEIGHT,
      figure: () => this.figure(),
      restyle: () => this.relabel(),
      describe: (at) => this.describe(this.boxes[at]),
      onClick: (at) => this.zoom(at === 0 ? (this.top.above ?? this.top) : this.boxes[at].node),
    });
    this.wrappers = checkbox("Hide wrappers", (hides) => this.change(this.top, { wrappers: hides ? "hidden" : "shown" }));
    this.measureChoice = choice("Measure", names, (name) => go({ measure: name.toLowerCase() }));
    this.shapeChoice = choice("Chart", ["Treemap", "Icicle"], (shape) => go({ chart: shape.toLowerCase() }));
    const controls = [unwrapped && this.wrappers, names.length > 1 && this.measureChoice, this.shapeChoice];
    const help = hint(
      "Strong colour is a pass's own (flat) part, and faint is the passes inside it. Click to zoom in, Esc to zoom out. ",
      unwrapped && `A hidden wrapper's flat ${costMeasure.name} goes to its caller. `,
      unnested.length > 0 && `Nesting is not known for ${unnested.join(", ")}.`,
    );
    const body = html("div", { class: "tree" }, this.chart.node, this.inside);
    this.node = panel("Call tree", controls, this.trail, body, help);
    this.node.tabIndex = -1; // so that keys work after a click on the chart
    this.node.addEventListener("keydown", (event) => this.press(event));
  }

  show(state) {
    const drawn = [this.top, this.measure, this.shape];
    const named = (name) => this.measures.find((each) => each.name.toLowerCase() === name);
    this.measure = named(state.get("measure")) ?? this.firstMeasure;
    this.shape = state.get("chart") === "icicle" ? "Icicle" : "Treemap";
    const hides = state.has("wrappers") ? state.get("wrappers") === "hidden" : this.hidesAtFirst;
    this.root = (hides && this.unwrapped) || this.full;
    const sought = state.get("find");
    if (sought != null && !costliestNode(this.root, sought)) this.root = this.full;
    const node = sought == null ? nodeAlong(this.root, state.getAll("zoom")) : costliestNode(this.root, sought);
    this.wrappers.set(this.root !== this.full);
    this.measureChoice.set(capitalised(this.measure.name));
    this.shapeChoice.set(this.shape);
    const top = trailTo(node).findLast((each) => each.cumulative[this.measure.name]) ?? this.root;
    if ([top, this.measure, this.shape].some((part, at) => part !== drawn[at])) this.draw(top);
  }

  reveal(state) {
    const wanted = state.get("find") ?? state.getAll("zoom").at(-1);
    if (wanted == null) return;
    this.trail.querySelector("button:last-of-type").focus({ preventScroll: true });
    this.node.scrollIntoView({ block: "nearest" });
    if (!this.full.all.some((node) => node.id === wanted)) notifyMissing("call-tree node", wanted);
  }

  /** A pass that was found among the wrappers keeps them shown. */
  change(node, others) {
    const zoom = trailTo(node).slice(1).map((each) => each.id);
    const showsWrappers = this.unwrapped && this.hidesAtFirst && this.root === this.full;
    go({ zoom, find: null, ...(showsWrappers && { wrappers: "shown" }), ...others });
  }

  zoom(node) {
    this.change(node, {});
  }

  draw(node) {
    const hadFocus = [this.trail, this.inside].some((part) => part.contains(document.activeElement));
    const from = this.top;
    this.top = node;
    paint(this.root, this.measure, colour("hues").split(" ").length);
    const step = (each, at) => [at > 0 && " › ", this.zoomButton(each)];
    const label = `Open this ${node.is_code ? "function" : "pass"}`;
    fill(this.trail, trailTo(node).map(step), node.href && link({ ...node, label }));
    this.list();
    this.chart.draw();
    if (!hadFocus) return;
    const buttons = [...this.inside.querySelectorAll("button")];
    const next = buttons[this.outline.findIndex((line) => line.node === from)] ?? buttons[0];
    (next ?? this.trail.querySelector("button:last-of-type")).focus({ preventScroll: true });
  }

  zoomButton(node, ...before) {
    const onclick = () => this.zoom(node);
    return html(
      "button",
      { type: "button", class: "plain", title: node.name, onclick },
      before,
      breakable(clippedInside(node.label, 80)),
    );
  }

  list() {
    const { top, measure } = this;
    const line = (name, amount, level = 0) =>
      html(
        "tr",
        {},
        html("th", { scope: "row", style: `padding-left: ${10 * level}px` }, name),
        html("td", { class: "number", "data-value": amount }, scaled(amount, measure)),
        html("td", { class: "number muted" }, percent(amount / top.cumulative[measure.name])),
      );
    const flat = top.flat[measure.name] ?? 0;
    const rest = top.cumulative[measure.name] - flat - sum(top.children, (child) => child.cumulative[measure.name]);
    this.outline = outlineUnder(top, measure);
    const lines = [
      this.outline.map(({ node, level }) =>
        line(this.zoomButton(node, swatch(this.hue(node))), node.cumulative[measure.name], level),
      ),
      flat > 0 && line([swatch("none"), top.above ? "(flat)" : "(unattributed)"], flat),
      rest > 0 && line([swatch("none"), "(left out)"], rest),
    ];
    const title = html("h3", {}, `Cumulative, and % of ${clippedInside(top.label, 60)}`);
    fill(this.inside, title, html("table", { class: "short-list" }, lines));
  }

  press(event) {
    const buttons = [...this.inside.querySelectorAll("button")];
    const at = buttons.indexOf(event.target);
    const actions = {
      Escape: () => this.zoom(this.top.above ?? this.top),
      ArrowLeft: () => this.zoom(this.top.above ?? this.top),
      ArrowRight: () => buttons[at]?.click(),
      ArrowDown: () => buttons[at + 1]?.focus(),
      ArrowUp: () => buttons[at - 1]?.focus(),
    };
    if (!actions[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  }

  hue(node) {
    return colour("hues").split(" ")[node.hue] ?? colour("neutral");
  }

  figure() {
    const boxes = (this.boxes = boxesUnder(this.top, this.measure));
    const isIcicle = this.shape === "Icicle";
    const [ground, solid, pale] = [colour("panel"), ...(isDark() ? [0.52, 0.17] : [0.68, 0.2])];
    const trace = {
      type: this.shape.toLowerCase(),
      ids: boxes.map((_, at) => `box${at}`),
      parents: boxes.map((box) => (box.parent == null ? "" : `box${box.parent}`)),
      labels: boxes.map(() => " "),
      values: boxes.map((box) => box.amount),
      customdata: boxes.map((_, at) => at),
      branchvalues: "total",
      textinfo: "label",
      textfont: { size: 12, color: colour("text") },
      pathbar: { visible: false },
      tiling: isIcicle ? { orientation: "v" } : { pad: 0 },
      marker: {
        colors: boxes.map((box) => mixed(this.hue(box.node), ground, pale + (solid - pale) * box.solidity)),
        line: { width: 1, color: ground },
        ...(isIcicle ? {} : { pad: { t: 21, l: 3, r: 3, b: 3 }, depthfade: false }),
      },
      ...(isIcicle ? { leaf: { opacity: 1 } } : {}),
    };
    const height = isIcicle ? Math.min(TREE_HEIGHT, 2 * ICICLE_ROW * (boxes.at(-1).level + 1)) : TREE_HEIGHT;
    const layout = { height, margin: { l: 0, r: 0, t: 0, b: 0 }, uniformtext: { minsize: 11, mode: "hide" } };
    return { traces: [trace], layout };
  }

  /** plotly hides a label that does not fit, so labels are cut to their boxes once it has laid those out. */
  relabel() {
    const labels = this.boxes.map(() => " ");
    for (const slice of this.chart.node.querySelectorAll("g.slice")) {
      const at = Number(slice.__data__.data.id.slice("box".length));
      const box = this.boxes[at];
      const isHeading = this.shape === "Treemap" && !box?.isLeaf;
      const room = slice.querySelector("path").getBBox();
      if (box) labels[at] = boxLabel(box, scaled(box.amount, this.measure), room, isHeading) || " ";
    }
    return { labels: [labels] };
  }

  describe(box) {
    const { node } = box;
    const { name } = this.measure;
    const whole = name === costMeasure.name ? this.whole : { name, amount: this.root.cumulative[name] };
    const figure = (amount) =>
      `${scaled(amount, this.measure)} (${percent(amount / whole.amount)} of ${whole.name})`;
    if (box.role !== "pass" || !node.above) return [boxName(box), figure(box.amount)];
    const count = node.count != null && `entered ${counted(node.count, "time")}`;
    return [
      node.name,
      `cumulative ${figure(node.cumulative[name])}`,
      `flat ${figure(node.flat[name])}`,
      count,
      node.tool,
    ];
  }
}
