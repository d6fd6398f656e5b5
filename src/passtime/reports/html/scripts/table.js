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
  /** `detail(row)` fills an opened row. A table with `onPick(row)` instead has one current row. */
  constructor({
    rows,
    columns,
    noun,
    total = rows.length,
    sort,
    detail,
    onPick,
    words,
    pageRows = PAGE_ROWS,
  }) {
    Object.assign(this, { rows, noun, total, detail, onPick, pageRows, limit: pageRows, isAscending: false });
    const isKnown = (each) => each.kind === "name" || rows.some((row) => each.value(row) != null);
    this.columns = columns.flat().filter((each) => each && isKnown(each));
    this.sortedBy = this.columns.find((each) => each.key === sort);
    this.words = words ?? ((row) => `${row.tool ?? ""}:${row.name}`);
    this.opened = new Map();
    this.lines = new Map();
    const label = `Search ${plural(noun)}`;
    const oninput = () => this.update(pageRows);
    this.search = html("input", {
      type: "search",
      placeholder: `${label}  ( / )`,
      "aria-label": label,
      oninput,
    });
    this.status = html("span", { class: "muted", role: "status" });
    this.heads = this.columns.map((each) => this.head(each));
    this.body = html("tbody", { onkeydown: (event) => this.move(event) });
    const onclick = () => this.update(this.limit * 4);
    this.more = html("button", { type: "button", class: "more", onclick }, "Show more");
    const table = html("table", { class: "grid" }, html("thead", {}, html("tr", {}, this.heads)), this.body);
    const head = html("div", { class: "panel-head" }, this.search, this.status);
    this.node = html("div", { class: "panel" }, head, table, this.more);
    this.update();
  }

  head(each) {
    const onclick = () => {
      this.isAscending = each === this.sortedBy ? !this.isAscending : each.kind !== "number";
      this.sortedBy = each;
      this.update();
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

  update(limit = this.limit) {
    const found = this.matching();
    this.limit = limit;
    this.columns.forEach((each, at) => {
      if (each.kind === "bar") each.most = largest(this.rows, each.value);
      if (each !== this.sortedBy) this.heads[at].removeAttribute("aria-sort");
      else this.heads[at].setAttribute("aria-sort", this.isAscending ? "ascending" : "descending");
    });
    fill(
      this.body,
      found.slice(0, limit).map((row) => [this.line(row), this.opened.get(row)]),
    );
    this.more.hidden = found.length <= limit;
    const kept = counted(this.rows.length, this.noun);
    const cut =
      this.total > this.rows.length ? `; ${number(this.total - this.rows.length)} more were left out` : "";
    this.status.textContent =
      (found.length < this.rows.length ? `${number(found.length)} of ${kept}` : kept) + cut;
  }

  line(row) {
    if (!this.lines.has(row)) {
      const opens = this.detail || this.onPick;
      const onclick = () => opens && (this.detail ? this.toggle(row) : this.pick(row));
      const cells = this.columns.map((each) => this.cell(each, row));
      this.lines.set(row, html("tr", { class: opens ? "row opens" : "row", onclick }, cells));
    }
    return this.lines.get(row);
  }

  cell(each, row) {
    const value = each.value(row);
    const attributes = { class: `${each.kind} ${each.rank ?? ""}`, "data-key": each.key };
    if (each.kind === "bar") return html("td", attributes, bar(value / each.most));
    const content = each.show(value, row);
    if (each.kind !== "name") return html("td", { ...attributes, "data-value": value }, content);
    const button = { type: "button", class: "plain", "aria-expanded": this.detail && "false" };
    const parts = [content].flat().map((part) => (typeof part === "string" ? breakable(part) : part));
    const inner = this.detail || this.onPick ? html("button", button, parts) : html("span", {}, parts);
    return html("th", { ...attributes, scope: "row", title: value }, inner);
  }

  toggle(row) {
    const line = this.line(row);
    if (this.opened.has(row)) {
      this.opened.get(row).remove();
      this.opened.delete(row);
    } else {
      const cell = html(
        "td",
        { colspan: this.heads.filter((head) => head.offsetWidth).length },
        this.detail(row),
      );
      this.opened.set(row, html("tr", { class: "detail" }, cell));
      line.after(this.opened.get(row));
    }
    line.querySelector("button").setAttribute("aria-expanded", this.opened.has(row));
  }

  pick(row) {
    for (const each of this.lines.values()) each.querySelector("button").removeAttribute("aria-current");
    this.line(row).querySelector("button").setAttribute("aria-current", "true");
    this.onPick(row);
  }

  /** Brings a row into view, opened, whatever the search and the order. */
  reveal(index) {
    const row = this.rows[index];
    if (!row) return;
    if (!this.matching().includes(row)) this.search.value = "";
    this.update(Math.max(this.limit, this.matching().indexOf(row) + 10));
    if (this.detail && !this.opened.has(row)) this.toggle(row);
    this.line(row).querySelector("button")?.focus({ preventScroll: true });
    (this.opened.get(row) ?? this.line(row)).scrollIntoView({ block: "nearest" });
    this.line(row).firstChild.scrollIntoView({ block: "nearest" });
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

/** The view of a section that is only a table. */
function tableView(settings) {
  const table = new Table(settings);
  return { nodes: [table.node], reveal: (item) => table.reveal(Number(item)) };
}
