// Block counts: the functions, and one of them with its graph beside its code.

const FUNCTION_ROWS = 6;

function blocksView({ rows, total, whole, shows_source }) {
  const name = (text, row) => [text, html("span", { class: "folder home" }, row.home)];
  const columns = [
    nameColumn("function", name),
    column("entries", "entries", number, { rank: "lesser" }),
    column("heat", whole.name, number, { rank: "lesser" }),
    shareColumns(whole, (row) => row.heat),
    column("blocks", "blocks", number, { rank: "minor" }),
    column("blocks_never_run", "never ran", number, { rank: "minor" }),
  ];
  const settings = { code: shows_source ? "Source" : "Listing", showsCold: false };
  const holder = html("div");
  let current = null;
  const onPick = (row) => {
    current = row.code && new FunctionPanel(row, whole, settings);
    const missing = () =>
      panel(row.name, null, hint("Its code was left out. Choose it with --function NAME."));
    fill(holder, current ? current.node : missing());
  };
  const words = (row) => `${row.name} ${row.home}`;
  const table = new Table({
    rows,
    total,
    columns,
    noun: "function",
    sort: "heat",
    onPick,
    words,
    pageRows: FUNCTION_ROWS,
  });
  if (rows.length) table.pick(rows[0]);
  const reveal = (item) => {
    const [row, block] = item.split("-").map(Number);
    if (!rows[row]) return;
    table.pick(rows[row]);
    if (current && rows[row].code.blocks[block]) current.pick(block);
    holder.scrollIntoView();
  };
  return { nodes: [table.node, holder], reveal };
}

class FunctionPanel {
  /** `settings` are shared, so they last from one function to the next. */
  constructor(row, whole, settings) {
    Object.assign(this, { whole, settings, ...row.code });
    this.hasGraph = this.blocks.some((block) => block.successors.length);
    this.graphPane = html("div", { class: "pane", tabindex: 0, role: "region", "aria-label": "Graph" });
    this.codePane = html("div", { class: "pane", tabindex: 0, role: "region", "aria-label": "Code" });
    this.help = hint();
    const change = (key) => (value) => {
      settings[key] = value;
      this.draw();
    };
    const controls = [
      this.hasGraph &&
        row.blocks_never_run > 0 &&
        checkbox("Draw blocks that never ran", settings.showsCold, change("showsCold")),
      this.files.length > 0 && choice("Code", ["Listing", "Source"], settings.code, change("code")),
    ];
    const title = [
      clipped(row.name, 200),
      html("div", { class: "notes", style: "font-weight: 400" }, row.summary),
    ];
    const panes = html("div", { class: "code-and-graph" }, this.hasGraph && this.graphPane, this.codePane);
    this.node = panel(title, controls, panes, this.help);
    this.picked = this.blocks.reduce(
      (best, block, at) => (block.heat > this.blocks[best].heat ? at : best),
      0,
    );
    this.draw();
  }

  describe(index) {
    const { label, count, heat, loop, at, listing } = this.blocks[index];
    const share = heat > 0 && `${percent(heat / this.whole.amount)} of ${this.whole.name}`;
    return [label, `count ${number(count)}`, share, count !== 0 && loop, !listing.length && at];
  }

  draw() {
    const [describe, pick] = [(index) => this.describe(index), (index) => this.pick(index)];
    this.isSource = this.settings.code === "Source" && this.files.length > 0;
    this.code = this.isSource
      ? sourceTable(this.files, this.blocks)
      : listingTable(this.blocks, describe, pick);
    this.graph = this.hasGraph && flowGraph(this.blocks, this.settings.showsCold, describe, pick);
    this.codePane.parentNode.classList.toggle("stacked", Boolean(this.graph.isWide));
    fill(this.codePane, this.code.table);
    fill(this.graphPane, this.graph && this.graph.picture);
    fill(
      this.help,
      `A stronger shade is more ${this.whole.name}. `,
      this.graph && "Blue edges close loops. Click a block for its code. ",
      this.graph?.leftOut > 0 && `The graph leaves out ${counted(this.graph.leftOut, "colder block")}. `,
      this.isSource &&
        "Shares are of the function's instructions, and the cumulative ones include inlined code. " +
          "An unrolled or vectorised loop runs its block less often than its lines.",
    );
    whileBusy(() => new Promise(requestAnimationFrame).then(() => this.pick(this.picked)));
  }

  pick(index) {
    this.picked = index;
    for (const node of this.node.querySelectorAll(".current")) node.classList.remove("current");
    const part = this.isSource ? this.code.parts.get(this.blocks[index].at) : this.code.parts[index];
    markIn(this.codePane, part, false);
    markIn(this.graphPane, this.graph && this.graph.boxes.get(index), true);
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
