// A table that can be sorted and searched, and whose rows open.

const PAGE_ROWS = 50;

/**
 * A column has a `key`, a `title` and a `kind` (name, text, number or bar). It may have `value(row)`,
 * `show(value, row)`, and a `rank`: narrow windows lose the "minor" columns, and then the "lesser".
 */
function column(key, title, show, more = {}) {
  return { key, title, show, kind: "number", value: (row) => row[key], ...more };
}

function nameColumn(title, show = (name) => name) {
  return column("name", title, show, { kind: "name" });
}

function textColumn(key, title, more = {}) {
  return column(key, title, (text) => text, { kind: "text", ...more });
}

function toolColumn(rows) {
  return new Set(rows.map((row) => row.tool)).size > 1 && textColumn("tool", "tool", { rank: "lesser" });
}

/** The percentage and the bar of an amount. */
function shareColumns(whole, value) {
  return [
    column("share", `% ${whole.name}`, (amount) => percent(amount / whole.amount), { value }),
    column("bar", "", null, { kind: "bar", value, rank: "minor" }),
  ];
}

/** The columns of reports/pages/columns.py. The first leads: it has the share, and `value` may stand for it. */
function givenColumns({ figures, whole }, value = (row) => row[figures[0].key]) {
  const shares = shareColumns(whole, value);
  return figures.map(({ key, title, unit, rank }, at) => {
    const show = unit.symbols ? (amount) => scaled(amount, unit) : number;
    const share = shares.find((each) => each.key === key);
    return share ?? column(key, title, show, { rank, order: at === 0 ? value : null });
  });
}

class Table {
  /**
   * Each row has an `id`. `detail(row)` fills an opened row, and a table that `picks` has one current row
   * instead. Its state is `row`, `q` for the search, and `sort` with `order`.
   */
  constructor({ rows, columns, noun, total = rows.length, sort, detail, picks, words, pageRows = PAGE_ROWS }) {
    Object.assign(this, { rows, noun, total, sort, picks, pageRows, limit: pageRows });
    this.detail = detail ?? ((row) => wholeName(row.name));
    const isKnown = (each) => each.kind === "name" || rows.some((row) => each.value(row) != null);
    this.columns = columns.flat().filter((each) => each && isKnown(each));
    for (const each of this.columns) if (each.kind === "bar") each.most = largest(rows, each.value);
    this.words = words ?? ((row) => `${row.tool ?? ""}:${row.name}`);
    this.byId = new Map(rows.map((row) => [row.id, row]));
    this.details = new Map();
    this.lines = new Map();
    const label = `Search ${plural(noun)}`;
    const oninput = () => {
      this.limit = pageRows;
      go({ q: this.search.value || null }, true);
    };
    this.search = html("input", {
      type: "search",
      placeholder: `${label}  ( / )`,
      "aria-label": label,
      oninput,
    });
    this.status = html("span", { class: "muted", role: "status" });
    this.heads = this.columns.map((each) => this.head(each));
    this.body = html("tbody", { onkeydown: (event) => this.move(event) });
    const onclick = () => {
      this.limit *= 4;
      this.update();
    };
    this.more = html("button", { type: "button", class: "more", onclick }, "Show more");
    const table = html("table", { class: "grid" }, html("thead", {}, html("tr", {}, this.heads)), this.body);
    const head = html("div", { class: "panel-head" }, this.search, this.status);
    this.node = html("div", { class: "panel" }, head, table, this.more);
  }

  show(state) {
    const query = state.get("q") ?? "";
    if (this.search.value !== query) this.search.value = query;
    const byKey = (key) => this.columns.find((each) => each.key === key);
    this.sortedBy = byKey(state.get("sort")) ?? byKey(this.sort);
    this.isAscending = state.get("order") === "up";
    this.chosen = state.getAll("row").flatMap((id) => this.byId.get(id) ?? []);
    if (this.picks) this.chosen = [this.chosen.at(-1) ?? this.rows[0]].filter(Boolean);
    this.update();
  }

  /** Brings the last row that the state names into view. */
  reveal(state) {
    const id = state.getAll("row").at(-1);
    const row = this.byId.get(id);
    if (!row) return id != null && notifyMissing(this.noun, id);
    const line = this.line(row);
    line.querySelector("button").focus({ preventScroll: true });
    this.details.get(row)?.scrollIntoView({ block: "nearest" });
    line.firstChild.scrollIntoView({ block: "nearest" });
  }

  /** For a click on a chart. */
  open(row) {
    go({ row: row.id, q: null });
    this.reveal(changedState("", { row: row.id }));
  }

  head(each) {
    const onclick = () => {
      const isAscending = each === this.sortedBy ? !this.isAscending : each.kind !== "number";
      go({ sort: each.key, order: isAscending && "up" }, true);
    };
    const button = each.title && html("button", { type: "button", class: "plain", onclick }, each.title);
    return html("th", { scope: "col", class: `${each.kind} ${each.rank ?? ""}` }, button);
  }

  matching() {
    const terms = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = this.rows.filter((row) =>
      terms.every((term) => this.words(row).toLowerCase().includes(term)),
    );
    if (!this.sortedBy) return found;
    const value = this.sortedBy.order ?? this.sortedBy.value;
    const sign = this.isAscending ? 1 : -1;
    return found.sort((first, second) => {
      const [a, b] = [value(first), value(second)];
      if (a == null || b == null) return (a == null) - (b == null);
      return sign * (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
    });
  }

  /** A chosen row that is far down comes after the others, so that a link does not draw thousands. */
  update() {
    const found = this.matching();
    this.columns.forEach((each, at) => {
      if (each !== this.sortedBy) this.heads[at].removeAttribute("aria-sort");
      else this.heads[at].setAttribute("aria-sort", this.isAscending ? "ascending" : "descending");
    });
    this.body.classList.toggle("in-order", !this.sortedBy && found.length === this.rows.length);
    const shown = [...found.keys()].filter((at) => at < this.limit || this.chosen.includes(found[at]));
    const lines = shown.map((at, place) => [this.gap(at - (shown[place - 1] ?? -1) - 1), this.parts(found[at])]);
    keepingFocus(() => fill(this.body, lines));
    this.more.hidden = found.length === shown.length;
    const kept = counted(this.rows.length, this.noun);
    const cut =
      this.total > this.rows.length ? `; ${number(this.total - this.rows.length)} more were left out` : "";
    this.status.textContent =
      (found.length < this.rows.length ? `${number(found.length)} of ${kept}` : kept) + cut;
  }

  gap(count) {
    const cell = () => html("td", { colspan: this.width() }, `… ${counted(count, this.noun)} between`);
    return count > 0 && html("tr", { class: "gap muted" }, cell());
  }

  /** In columns, less those that a narrow window has dropped. */
  width() {
    return this.heads.filter((head) => head.offsetWidth).length;
  }

  parts(row) {
    const [line, isChosen] = [this.line(row), this.chosen.includes(row)];
    line.querySelector("button").setAttribute(this.picks ? "aria-current" : "aria-expanded", isChosen);
    if (this.picks || !isChosen) return line;
    if (!this.details.has(row)) {
      this.details.set(row, html("tr", { class: "detail" }, html("td", {}, this.detail(row), this.dropped(row))));
    }
    this.details.get(row).firstChild.colSpan = this.width();
    return [line, this.details.get(row)];
  }

  /** The figures of the columns that a narrow window drops. */
  dropped(row) {
    const columns = this.columns.filter((each) => each.rank && each.title && each.value(row) != null);
    const figure = (each) =>
      html("span", { class: each.rank }, html("span", { class: "muted" }, each.title), " ", each.show(each.value(row), row));
    return html("p", { class: "dropped" }, columns.map(figure));
  }

  line(row) {
    if (!this.lines.has(row)) {
      const cells = this.columns.map((each) => this.cell(each, row));
      this.lines.set(row, html("tr", { class: "row", onclick: () => this.toggle(row) }, cells));
    }
    return this.lines.get(row);
  }

  cell(each, row) {
    const value = each.value(row);
    const attributes = { class: `${each.kind} ${each.rank ?? ""}`, "data-key": each.key };
    if (each.kind === "bar") return html("td", attributes, bar(value / each.most));
    const content = each.show(value, row);
    if (each.kind !== "name") return html("td", { ...attributes, "data-value": value }, content);
    const parts = [content].flat().map((part) => (typeof part === "string" ? breakable(part) : part));
    const button = html("button", { type: "button", class: "plain" }, parts);
    return html("th", { ...attributes, scope: "row", title: value }, button);
  }

  /** `picks` has the parts of the state that belong to the current row, each with null. */
  toggle(row) {
    if (this.picks) return go({ row: row.id, ...this.picks });
    const others = this.chosen.filter((each) => each !== row);
    go({ row: (others.length < this.chosen.length ? others : [...others, row]).map((each) => each.id) });
  }

  move(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const buttons = [...this.body.querySelectorAll(":scope > .row button")];
    const at = buttons.indexOf(event.target);
    if (!step || at < 0) return;
    event.preventDefault();
    buttons[at + step]?.focus();
  }
}

/** The view of a section that is a table, perhaps with other `nodes` above it. */
function tableView(settings, ...nodes) {
  const table = new Table(settings);
  return {
    table,
    nodes: [nodes, table.node],
    show: (state) => table.show(state),
    reveal: (state) => table.reveal(state),
  };
}
