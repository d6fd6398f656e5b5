// Block counts: the functions, and one of them with its graph beside its code.

const FUNCTION_ROWS = 6;
const ZOOM_STEP = 1.5;

/** Its state is the table's, a `block` or a `loop`, `code`, and which blocks to `draw`. */
function blocksView({ rows, total, whole, shows_source }) {
  const name = (_, row) => [row.label, html("span", { class: "folder home" }, row.home)];
  const columns = [
    nameColumn("function", name),
    column("entries", "entries", number, { rank: "lesser" }),
    column("heat", whole.name, number, { rank: "lesser" }),
    shareColumns(whole, (row) => row.heat),
    column("blocks", "blocks", number, { rank: "minor" }),
    column("blocks_never_run", "never ran", number, { rank: "minor" }),
  ];
  const table = new Table({
    rows,
    total,
    columns,
    noun: "function",
    sort: "heat",
    picks: { block: null, loop: null },
    words: (row) => `${row.name} ${row.home}`,
    pageRows: FUNCTION_ROWS,
  });
  const holder = html("div");
  let [shownRow, current] = [null, null];
  let code = shows_source ? "source" : "listing";
  const show = (state) => {
    // A link to a block names no kind of code, so the reader's last choice holds.
    if (!state.has("code") && code !== (shows_source ? "source" : "listing")) return go({ code }, true);
    code = state.get("code") ?? code;
    table.show(state);
    const [row] = table.chosen;
    if (row !== shownRow) {
      fill(holder); // so that a fault cannot leave another function's code
      shownRow = row;
      current = row?.code && new FunctionPanel(row, whole, shows_source);
      const missing = () => panel(row.label, null, hint("Its code was left out. Choose it with --function NAME."));
      fill(holder, current ? current.node : row && missing());
    }
    current?.show(state);
  };
  const reveal = (state) => {
    table.reveal(state);
    const block = state.get("loop") ?? state.get("block");
    if (block == null || !current || !table.byId.has(state.get("row") ?? shownRow.id)) return;
    current.codePane.focus({ preventScroll: true });
    holder.scrollIntoView();
    if (current.blocks[current.picked].id !== block) notifyMissing("block", block);
  };
  return { nodes: [table.node, holder], show, reveal };
}

class FunctionPanel {
  constructor(row, whole, startsWithSource) {
    Object.assign(this, { whole, startsWithSource, ...row.code });
    this.hasGraph = this.blocks.some((block) => block.successors.length);
    this.graphPane = html("div", { class: "pane", tabindex: 0, role: "region", "aria-label": "Graph" });
    this.codePane = html("div", { class: "pane", tabindex: 0, role: "region", "aria-label": "Code" });
    this.help = hint();
    this.drawsAll = checkbox("Draw every block", (all) => go({ draw: all && "all" }));
    this.codeChoice = choice("Code", ["Listing", "Source"], (code) => go({ code: code.toLowerCase() }, true));
    const controls = [
      this.hasGraph && (row.blocks_never_run > 0 || this.blocks.length > MOST_BLOCKS) && this.drawsAll,
      this.hasGraph && this.zoomButtons(),
      this.files.length > 0 && this.codeChoice,
    ];
    const title = [
      html("span", { class: "function-name", title: row.name }, clippedInside(row.name, 200)),
      html("div", { class: "notes", style: "font-weight: 400" }, row.summary),
    ];
    const panes = html("div", { class: "code-and-graph" }, this.hasGraph && this.graphPane, this.codePane);
    this.node = panel(title, controls, panes, this.help);
    this.hottest = this.blocks.reduce((best, block, at) => (block.heat > this.blocks[best].heat ? at : best), 0);
  }

  zoomButtons() {
    const button = (text, label, scale) =>
      html("button", { type: "button", "aria-label": label, onclick: () => this.zoom(scale()) }, text);
    const scale = () => this.graph.picture.getBoundingClientRect().width / this.graph.width;
    const whole = () => {
      const { width, height } = this.graph;
      return Math.min(this.graphPane.clientWidth / width, Math.max(this.graphPane.clientHeight, 300) / height, 1);
    };
    return html(
      "span",
      { class: "choice", role: "group", "aria-label": "Size of the graph" },
      button("−", "Zoom out", () => Math.max(scale() / ZOOM_STEP, whole())),
      button("Fit", "Fit the graph", whole),
      button("+", "Zoom in", () => Math.min(scale() * ZOOM_STEP, 3)),
    );
  }

  zoom(scale) {
    this.graph.picture.style.cssText = `width: ${scale * this.graph.width}px`;
    markIn(this.graphPane, this.graph.boxes.get(this.picked), true);
  }

  show(state) {
    const id = state.get("loop") ?? state.get("block");
    const named = this.blocks.findIndex((block) => block.id === id);
    this.picked = named < 0 ? this.hottest : named;
    const wantsSource = state.has("code") ? state.get("code") === "source" : this.startsWithSource;
    const [isSource, isWhole] = [wantsSource && this.files.length > 0, state.get("draw") === "all"];
    this.codeChoice.set(isSource ? "Source" : "Listing");
    this.drawsAll.set(isWhole);
    if (isSource !== this.isSource) this.drawCode(isSource);
    if (this.hasGraph && (isWhole !== this.isWhole || !this.graph.boxes.has(this.picked))) this.drawGraph(isWhole);
    this.explain();
    this.mark(state.has("loop"));
  }

  describe(index) {
    const { label, count, heat, loop, at, listing } = this.blocks[index];
    const share = heat > 0 && `${percent(heat / this.whole.amount)} of ${this.whole.name}`;
    return [label, `count ${number(count)}`, share, count !== 0 && loop, !listing.length && at];
  }

  pick(index) {
    go({ block: this.blocks[index].id, loop: null });
  }

  drawCode(isSource) {
    this.isSource = isSource;
    this.code = isSource
      ? sourceTable(this.files, this.blocks)
      : listingTable(this.blocks, this.describe.bind(this), this.pick.bind(this));
    fill(this.codePane, this.code.table);
  }

  drawGraph(isWhole) {
    this.isWhole = isWhole;
    const drawn = isWhole ? [...this.blocks.keys()] : blocksToDraw(this.blocks, this.picked);
    this.graph = flowGraph(this.blocks, drawn, this.describe.bind(this), this.pick.bind(this));
    this.codePane.parentNode.classList.toggle("stacked", this.graph.isWide);
    fill(this.graphPane, this.graph.picture);
  }

  explain() {
    const undrawn = this.graph ? this.blocks.filter((_, at) => !this.graph.boxes.has(at)) : [];
    const never = undrawn.filter((block) => block.count === 0).length;
    const share = percent(sum(undrawn, (block) => block.heat) / sum(this.blocks, (block) => block.heat));
    const omitted = [
      never > 0 && `${counted(never, "block")} that never ran`,
      undrawn.length > never && `${counted(undrawn.length - never, "block")} with ${share} of the function's ${this.whole.name}`,
    ].filter(Boolean);
    fill(
      this.help,
      `A stronger shade is more ${this.whole.name}. `,
      this.graph && "Blue edges close loops. Click a block for its code. ",
      omitted.length > 0 && `The graph leaves out ${omitted.join(", and ")}. `,
      this.isSource && [
        "Shares are of the function's IR instructions, and the cumulative ones include inlined code. ",
        this.code.unplaced > 0 && `${percent(this.code.unplaced)} of them have no line. `,
        "An unrolled or vectorised loop runs its block less often than its lines.",
      ],
    );
  }

  /** A loop's line is that of its `for` or `while`, where its first block has that of the body. */
  mark(isLoop) {
    const { at, loop_at } = this.blocks[this.picked];
    for (const node of this.node.querySelectorAll(".current")) node.classList.remove("current");
    const part = this.isSource ? this.code.parts.get((isLoop && loop_at) || at) : this.code.parts[this.picked];
    if (part) this.codePane.scrollLeft = 0; // The block's own lines may be far shorter than those just read.
    markIn(this.codePane, part, false);
    markIn(this.graphPane, this.graph?.boxes.get(this.picked), true);
  }
}

/** Marks a node, and scrolls its pane, but not the page, if it is out of sight. */
function markIn(pane, node, sideways) {
  if (!node) return;
  node.classList.add("current");
  const [inner, outer] = [node, pane].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - Math.max((outer.height - inner.height) / 2, 0);
  }
  if (sideways && (inner.left < outer.left || inner.right > outer.right)) {
    pane.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
}
