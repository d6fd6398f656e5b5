// Links, and the short lists in an opened row.

const LIST_ROWS = 10;

/** To a row with this `name`. Without an `href` the page does not have the row. */
function link({ name, label = name, href }) {
  return html(href ? "a" : "span", { href, title: name }, breakable(label));
}

/** `line(item)` makes a row. A `note` tells of the items that the page lacks. */
function shortList(title, items, line, { note, isWide }) {
  if (!items.length) return null;
  const shown = items.length > LIST_ROWS + 2 ? items.slice(0, LIST_ROWS) : items;
  const table = html("table", { class: "short-list" }, shown.map(line));
  const onclick = () => {
    fill(table, items.map(line));
    table.rows[shown.length].querySelector("a")?.focus();
    more.remove();
  };
  const label = `Show ${number(items.length - LIST_ROWS)} more`;
  const more =
    items.length > shown.length && html("button", { type: "button", class: "plain expand", onclick }, label);
  const rest = note && html("p", { class: "rest muted" }, note);
  return html("div", { class: isWide && "wide" }, html("h3", {}, title), table, more, rest);
}

/**
 * The first `items` of `total`. Each is a link, or has a `content`, with `ns` and perhaps a `count`.
 * A full bar is `wholeNs`, or else the largest item.
 */
function costList(title, { items = [], total = items.length, wholeNs, isWide } = {}) {
  const hasCounts = items.some((item) => item.count != null);
  const full = wholeNs ?? largest(items, (item) => item.ns);
  const line = (item) =>
    html(
      "tr",
      {},
      html("th", { scope: "row", title: item.name }, item.content ?? link(item)),
      hasCounts && html("td", { class: "number muted" }, item.count == null ? "" : `${number(item.count)} ×`),
      html("td", { class: "number", "data-value": item.ns }, cost(item.ns)),
      html("td", { class: "bar" }, bar(item.ns / full)),
    );
  const note = total > items.length && `and ${number(total - items.length)} more`;
  return shortList(title, items, line, { note, isWide });
}

function lists(...children) {
  return html("div", { class: "lists" }, children);
}

function wholeName(name) {
  return html("code", { class: "whole-name" }, name);
}

function treeLink({ name, in_tree }) {
  return in_tree && link({ name, label: "Show in the call tree", href: in_tree });
}
