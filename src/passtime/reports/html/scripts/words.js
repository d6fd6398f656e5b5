// Figures as people read them. They are spelled as in reports/humanize.py.

const UNKNOWN = "-";

/** Like Python, it rounds the exact value, and a tie to the even digit. */
function fixed(value, decimals) {
  const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const rounded = isTie ? (2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals : value;
  return rounded.toFixed(decimals).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

function scaled(amount, step, units) {
  if (amount == null) return UNKNOWN;
  let [value, power] = [amount, 0];
  while (Math.abs(value) >= step - 0.5 && power < units.length - 1)
    [value, power] = [value / step, power + 1];
  const decimals = power === 0 || Math.abs(value) >= 99.95 ? 0 : Math.abs(value) >= 9.995 ? 1 : 2;
  return `${fixed(value, decimals)} ${units[power]}`;
}

function duration(ns) {
  return scaled(ns, 1000, ["ns", "us", "ms", "s"]);
}

function size(bytes) {
  return scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

function number(count) {
  return count == null ? UNKNOWN : fixed(count, 0);
}

function percent(share) {
  if (!Number.isFinite(share)) return UNKNOWN;
  return share > 0 && share < 0.0005 ? "<0.1%" : `${fixed(100 * share, 1)}%`;
}

function signedPercent(share) {
  return Number.isFinite(share) ? `${share > 0 ? "+" : ""}${fixed(100 * share, 1)}%` : UNKNOWN;
}

function signedDuration(ns) {
  return (ns > 0 ? "+" : "") + duration(ns);
}

function counted(count, noun) {
  return `${number(count)} ${count === 1 ? noun : plural(noun)}`;
}

function plural(noun) {
  return noun + (noun.endsWith("s") ? "es" : "s");
}

function clipped(text, length) {
  const characters = [...text];
  return characters.length <= length ? text : `${characters.slice(0, Math.max(length - 1, 0)).join("")}…`;
}

/** A path's folder and its last part. */
function splitPath(path) {
  const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"));
  return [path.slice(0, Math.max(cut, 0)), path.slice(cut + 1) || path];
}
