// The short lists in an opened row.

const LIST_ROWS = 10;

/**
 * An item has a `name` and `ns`, and may have a `label`, a `count` and the `row` of its pass.
 * A full bar is `wholeNs`, or else the largest item.
 */
function costList(title, items, wholeNs = largest(items, (item) => item.ns), isWide = false) {
  if (!items.length) return null;
  const hasCounts = items.some((item) => item.count != null);
  const line = (item) => {
    const label = item.label ?? item.name;
    return html(
      "tr",
      {},
      html("th", { scope: "row", title: item.name }, item.row == null ? label : passLink(item.row, label)),
      hasCounts && html("td", { class: "number muted" }, item.count == null ? "" : `${number(item.count)} ×`),
      html("td", { class: "number", "data-value": item.ns }, cost(item.ns)),
      html("td", { class: "bar" }, bar(item.ns / wholeNs)),
    );
  };
  const shown = items.length > LIST_ROWS + 2 ? items.slice(0, LIST_ROWS) : items;
  const table = html("table", { class: "short-list" }, shown.map(line));
  const onclick = () => {
    fill(table, items.map(line));
    more.remove();
  };
  const label = `${number(items.length - LIST_ROWS)} more…`;
  const more =
    items.length > shown.length && html("button", { type: "button", class: "plain muted", onclick }, label);
  return html("div", { class: isWide && "wide" }, html("h3", {}, title), table, more);
}

function lists(...children) {
  return html("div", { class: "lists" }, children);
}

function passLink(row, label) {
  return html("a", { href: `#passes/${row}` }, label);
}

function wholeName(name) {
  return html("code", { class: "whole-name" }, name);
}
