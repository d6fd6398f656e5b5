// Builds elements. A text is only ever a text node, so no name is read as markup.

function filled(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(key, value);
  }
  return fill(node, children);
}

/** Replaces a node's children. Lists are flattened, and null and false are passed over. */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A name that a narrow column can break between its words. */
function breakable(name) {
  const words = name.split(/(?<=[a-z])(?=[A-Z])|(?<=::|[a-z][_.]|[<(/])(?=\w)/);
  return words.map((word, at) => [at > 0 && html("wbr"), word]);
}

function panel(title, controls, ...children) {
  const head = html("div", { class: "panel-head" }, html("h2", {}, title), controls);
  return html("div", { class: "panel" }, head, children);
}

function hint(...children) {
  return html("p", { class: "hint" }, children);
}

/** Buttons of which one is pressed. Its `set(option)` presses one. */
function choice(label, options, onChoice) {
  const buttons = options.map((option) => html("button", { type: "button", onclick: () => onChoice(option) }, option));
  const set = (chosen) => buttons.forEach((button, at) => button.setAttribute("aria-pressed", options[at] === chosen));
  return Object.assign(html("span", { class: "choice", role: "group", "aria-label": label }, buttons), { set });
}

/** Its `set(checked)` ticks or clears it. */
function checkbox(label, onChange) {
  const input = html("input", { type: "checkbox", onchange: () => onChange(input.checked) });
  return Object.assign(html("label", {}, input, " ", label), { set: (checked) => (input.checked = checked) });
}

/** Does a job that takes elements out of the page and puts them back, which would lose the focus. */
function keepingFocus(job) {
  const focused = document.activeElement;
  job();
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
}

function swatch(colour) {
  return html("span", { class: "swatch", style: `background: ${colour}` });
}

function bar(share) {
  return html("span", { style: `width: ${(100 * Math.min(share || 0, 1)).toFixed(1)}%` });
}

function largest(items, value) {
  return items.reduce((most, item) => Math.max(most, value(item) ?? 0), 0);
}

function sum(items, value) {
  return items.reduce((total, item) => total + (value(item) ?? 0), 0);
}
