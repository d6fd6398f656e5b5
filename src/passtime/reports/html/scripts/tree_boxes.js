// Turns a call tree into the boxes of a treemap or an icicle.

const MOST_LEVELS = 12;
const LEAST_SHARE = 0.0012;
const OUTLINE_SHARE = 0.08;
const OUTLINE_LEVELS = 6;
const LABEL_PADDING = 10;
const LABEL_LINE = 16;
/** A branch with more than this share of the whole gives each of its children a hue. */
const SPLIT_SHARE = 0.3;

/** The root of the linked nodes. A node's `above` is its parent. */
function linkedTree({ nodes, passes, ...totals }) {
  const root = { name: "all", label: "all", ...totals, above: null, children: [] };
  const linked = nodes.map((node) => ({ ...node, ...passes[node.pass], children: [] }));
  for (const node of linked) {
    node.above = node.parent == null ? root : linked[node.parent];
    node.above.children.push(node);
  }
  root.all = linked;
  return root;
}

function trailTo(node) {
  const trail = [];
  for (let each = node; each; each = each.above) trail.push(each);
  return trail.reverse();
}

/** As near to the end of a path of ids as the tree allows. The path may be of a tree with wrappers. */
function nodeAlong(root, ids) {
  return ids.reduce((node, id) => node.children.find((child) => child.id === id) ?? node, root);
}

function costliestNode(root, id) {
  const amount = (node) => node.cumulative[costMeasure.name];
  return root.all.filter((node) => node.id === id).sort((a, b) => amount(b) - amount(a))[0];
}

function childrenBy(node, measure) {
  const amount = (each) => each.cumulative[measure.name];
  return node.children.filter(amount).sort((a, b) => amount(b) - amount(a));
}

/** Gives the largest branches a `hue` each, which all below them share. The others have none. */
function paint(root, measure, hueCount) {
  const amount = (node) => node.cumulative[measure.name];
  const branches = [];
  for (const pending = childrenBy(root, measure); pending.length;) {
    const node = pending.pop();
    const isLarge = amount(node) > SPLIT_SHARE * amount(root) && node.children.length;
    if (isLarge) for (const child of childrenBy(node, measure)) pending.push(child);
    branches.push({ node, weight: isLarge ? node.flat[measure.name] : amount(node) });
  }
  branches.sort((a, b) => b.weight - a.weight);
  const hues = new Map(branches.slice(0, hueCount).map(({ node }, hue) => [node, hue]));
  for (const node of root.all) node.hue = hues.get(node) ?? node.above.hue;
}

/**
 * The boxes from `top` down, each after its parent. A box's `role` is "pass", "flat" for the time that its
 * node has to itself, or "rest" for the passes in it that are too small to draw.
 * Its `solidity` is the share of it that is flat, and has no box of its own.
 */
function boxesUnder(top, measure) {
  const least = LEAST_SHARE * top.cumulative[measure.name];
  const boxes = [{ node: top, role: "pass", amount: top.cumulative[measure.name], parent: null, level: 0 }];
  for (let parent = 0; parent < boxes.length; parent++) {
    const box = boxes[parent];
    const { node } = box;
    const flat = node.flat[measure.name] ?? 0;
    const drawn =
      box.role === "pass"
        ? childrenBy(node, measure).filter((each) => each.cumulative[measure.name] >= least)
        : [];
    box.isLeaf =
      parent > 0 ? !drawn.length || box.level >= MOST_LEVELS : flat === box.amount && node.above != null;
    box.solidity = box.isLeaf && box.role !== "rest" ? flat / box.amount : 0;
    if (box.isLeaf) continue;
    const add = (each, role, amount) => {
      if (amount > 0) boxes.push({ node: each, role, amount, parent, level: box.level + 1 });
    };
    for (const child of drawn) add(child, "pass", child.cumulative[measure.name]);
    add(node, "flat", flat);
    add(node, "rest", box.amount - flat - sum(drawn, (child) => child.cumulative[measure.name]));
  }
  return boxes;
}

/** The lines of the list beside the chart, depth first: all the children of `top`, and what is large below. */
function outlineUnder(top, measure) {
  const isLarge = (node) => node.cumulative[measure.name] >= OUTLINE_SHARE * top.cumulative[measure.name];
  const lines = [];
  for (const pending = [{ node: top, level: -1 }]; pending.length;) {
    const { node, level } = pending.pop();
    if (node !== top) lines.push({ node, level });
    const children = childrenBy(node, measure).filter((child) => node === top || isLarge(child));
    if (level < OUTLINE_LEVELS)
      for (const child of children.reverse()) pending.push({ node: child, level: level + 1 });
  }
  return lines;
}

function boxName({ node, role }) {
  if (role === "rest") return "(smaller passes)";
  if (role === "flat") return node.above ? `${node.label} (flat)` : "(unattributed)";
  return node.label;
}

/** As much of the name and the amount as there is room for. A heading has one line. */
function boxLabel(box, amount, room, isHeading) {
  const [whole, width] = [boxName(box), room.width - LABEL_PADDING];
  // A compiler's functions all start with the same scopes.
  const name = box.node.is_code && textWidth(whole) > width ? whole.replace(/^[^(]*::(?=[^<>]*(<|\(|$))/, "") : whole;
  const lineCount = Math.floor((room.height - LABEL_PADDING / 2) / LABEL_LINE);
  if (lineCount < 1) return "";
  if (isHeading || lineCount === 1) {
    return asLabel(textWidth(`${name}  ${amount}`) <= width ? `${name}  ${amount}` : fitted(name, width));
  }
  const lines = wrapped(name, width, Math.min(lineCount - 1, 4));
  return lines[0] && [...lines, textWidth(amount) <= width ? amount : ""].map(asLabel).join("<br>");
}

/** A name broken between its words. */
function wrapped(name, width, lineCount) {
  const lines = [""];
  for (const word of name.split(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])|(?<=[ _.:,])(?=[^:])/)) {
    if (lines.at(-1) && lines.length < lineCount && textWidth(lines.at(-1) + word) > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  const shown = lines.map((line) => fitted(line.trim(), width));
  // The first words alone would pass for the whole name.
  return shown.includes("") ? [fitted(name, width)] : shown;
}
