// Figures as people read them. They are spelled as in model/measures.py and reports/humanize.py.

const UNKNOWN_MARK = "-";
const TIME = { step: 1000, symbols: ["ns", "us", "ms", "s"] };
/** The measure of the page's costs, from its data. Fields such as `flat_ns` are in it, whatever it is. */
let costMeasure;

/** Like Python, it rounds the exact value, and a tie to the even digit. */
function fixed(value, decimals) {
  const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const rounded = isTie ? (2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals : value;
  return rounded.toFixed(decimals).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

function scaled(amount, { step, symbols }) {
  if (amount == null) return UNKNOWN_MARK;
  let [value, power] = [amount, 0];
  while (Math.abs(value) >= step - 0.5 && power < symbols.length - 1)
    [value, power] = [value / step, power + 1];
  const decimals = power === 0 || Math.abs(value) >= 99.95 ? 0 : Math.abs(value) >= 9.995 ? 1 : 2;
  return `${fixed(value, decimals)} ${symbols[power]}`.trimEnd();
}

function duration(ns) {
  return scaled(ns, TIME);
}

function cost(amount) {
  return scaled(amount, costMeasure);
}

function number(count) {
  return count == null ? UNKNOWN_MARK : fixed(count, 0);
}

function percent(share) {
  if (!Number.isFinite(share)) return UNKNOWN_MARK;
  return share > 0 && share < 0.0005 ? "<0.1%" : `${fixed(100 * share, 1)}%`;
}

function signedPercent(share, decimals = 1) {
  return Number.isFinite(share) ? `${share > 0 ? "+" : ""}${fixed(100 * share, decimals)}%` : UNKNOWN_MARK;
}

function signedCost(amount) {
  return (amount > 0 ? "+" : "") + cost(amount);
}

function counted(count, noun) {
  return `${number(count)} ${count === 1 ? noun : plural(noun)}`;
}

function plural(noun) {
  return noun + (noun.endsWith("s") ? "es" : "s");
}

function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function clipped(text, length) {
  const characters = [...text];
  return characters.length <= length ? text : `${characters.slice(0, Math.max(length - 1, 0)).join("")}…`;
}

/** Both ends of a name tell it from others. */
function clippedInside(text, length) {
  const characters = [...text];
  if (characters.length <= length) return text;
  const head = Math.floor((length - 1) / 2);
  return `${characters.slice(0, head).join("")}…${characters.slice(head + 1 - length).join("")}`;
}
