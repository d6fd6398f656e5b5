// Draws a function's control-flow graph.

const MOST_BLOCKS = 150;
const LEAST_SCALE = 0.7;
const WIDE_GRAPH = 750;

/** From 0 to 1. The root keeps lukewarm code apart from cold. */
function shade(heat, hottest) {
  return `--heat: ${Math.sqrt(heat / (hottest || 1)).toFixed(3)}`;
}

/** The entry, the `picked` block, and the costliest of those that ran. A long block can cost much in few runs. */
function blocksToDraw(blocks, picked) {
  const ran = [...blocks.keys()].filter((index) => blocks[index].count !== 0);
  ran.sort((a, b) => blocks[b].heat - blocks[a].heat || blocks[b].count - blocks[a].count);
  return [...new Set([0, picked, ...ran])].slice(0, MOST_BLOCKS).sort((a, b) => a - b);
}

/** Gives the picture with its size, and the element of each block that is `drawn`. */
function flowGraph(blocks, drawn, describe, onPick) {
  const places = new Map(drawn.map((index, at) => [index, at]));
  const busiest = largest(blocks, (block) => block.count) || 1;
  const edges = drawn.flatMap((index, from) =>
    blocks[index].successors
      .filter(([to]) => places.has(to))
      .map(([to, count, chance]) => {
        const load = Math.sqrt((count ?? 0) / busiest);
        const label = blocks[index].successors.length > 1 && count ? chance : null;
        const lines = [`${blocks[index].label} → ${blocks[to].label}`, `count ${number(count)}`, label];
        const isCase = blocks[index].successors.length > 3;
        return { from, to: places.get(to), isCase, count, load, label, lines, weight: 1 + 4 * load };
      }),
  );
  const between = edges.filter((edge) => edge.from !== edge.to);
  const { nodes, width, height } = layOut(drawn.length, between);
  assignPorts(between);
  const hottest = largest(blocks, (block) => block.heat);
  const box = (index, at) =>
    blockBox(blocks[index], nodes[at], hottest, describe(index), () => onPick(index));
  const boxes = new Map(drawn.map((index, at) => [index, box(index, at)]));
  const curves = edges.map((edge) => (edge.route ? edgeCurve(edge) : loopCurve(nodes[edge.from])));
  const arrow = { id: "arrow", viewBox: "0 0 10 10", refX: 3, refY: 5, markerWidth: 9, markerHeight: 9 };
  const picture = svg(
    "svg",
    {
      class: "graph",
      role: "group",
      "aria-label": "Control-flow graph",
      viewBox: `0 0 ${width} ${height}`,
      style: `max-width: ${width}px; min-width: ${LEAST_SCALE * width}px`,
    },
    svg(
      "marker",
      { ...arrow, markerUnits: "userSpaceOnUse", orient: "auto" },
      svg("path", { d: "M0 0L10 5L0 10z" }),
    ),
    edges.map((edge, at) => edgePath(edge, curves[at].path)),
    edges.map((edge, at) => edge.label && svg("text", { class: "chance", ...curves[at].label }, edge.label)),
    [...boxes.values()],
  );
  return {
    picture,
    boxes,
    isWide: width > Math.max(height, WIDE_GRAPH),
    width,
    height,
  };
}

function tipped(lines) {
  return {
    onmousemove: (event) => showTooltip(lines, event.clientX, event.clientY),
    onmouseleave: hideTooltip,
  };
}

function blockBox(block, { x, y }, hottest, lines, onclick) {
  const attributes = {
    class: block.count === 0 ? "node never" : "node",
    style: shade(block.heat, hottest),
    transform: `translate(${x} ${y})`,
    role: "button",
    tabindex: 0,
    onclick,
    onkeydown: (event) => event.key === "Enter" && onclick(),
  };
  return svg(
    "g",
    { ...attributes, ...tipped(lines) },
    svg("rect", { x: -BOX.width / 2, y: -BOX.height / 2, ...BOX, rx: 5 }),
    svg("text", { class: "label", y: -3 }, clippedInside(block.label, 17)),
    svg("text", { y: 12 }, block.count === 0 ? "never ran" : number(block.count)),
  );
}

function edgePath(edge, d) {
  const kind = edge.count === 0 ? "never" : edge.isBack || !edge.route ? "back" : "";
  const attributes = {
    class: `edge ${kind}`,
    d,
    "stroke-width": 1 + 2.5 * edge.load,
    "marker-end": "url(#arrow)",
  };
  return svg("path", { ...attributes, ...tipped(edge.lines) });
}

/** Spreads the ends of edges along the bottoms and tops of boxes, in the order of where they go. */
function assignPorts(edges) {
  for (const [key, end, next] of [
    ["topX", 0, 1],
    ["bottomX", -1, -2],
  ]) {
    for (const node of new Set(edges.map((edge) => edge.route.at(end)))) {
      const own = edges.filter((edge) => edge.route.at(end) === node);
      own.sort((a, b) => a.route.at(next).x - b.route.at(next).x || a.isBack - b.isBack);
      own.forEach((edge, at) => (edge[key] = node.x + BOX.width * ((at + 0.5) / own.length - 0.5) * 0.8));
    }
  }
}

/** A label is where the edge starts, but the cases of a switch have no room there. */
function edgeCurve({ route, topX, bottomX, isBack, isCase }) {
  const half = BOX.height / 2;
  const bends = route.slice(1, -1).flatMap(({ x, y }) => [
    [x, y - half],
    [x, y + half],
  ]);
  const points = [[topX, route[0].y + half], ...bends, [bottomX, route.at(-1).y - half]];
  if (isBack) points.reverse();
  points.at(-1)[1] += isBack ? 7 : -7; // room for the arrow
  const curves = points.slice(1).map(([x, y], at) => {
    const [fromX, fromY] = points[at];
    return `C${fromX} ${(fromY + y) / 2} ${x} ${(fromY + y) / 2} ${x} ${y}`;
  });
  const [[x, y], [nextX, nextY]] = points;
  const label = isCase
    ? { x: nextX + 24, y: nextY + 3 }
    : { x: 0.7 * x + 0.3 * nextX, y: y + (isBack ? -9 : 17) };
  return { path: `M${x} ${y}${curves.join("")}`, label };
}

function loopCurve({ x, y }) {
  const [right, top] = [x + BOX.width / 2, y - BOX.height / 2];
  return {
    path: `M${right} ${y}C${right + 24} ${y} ${right + 16} ${top - 34} ${right - 6} ${top - 6}`,
    label: { x: right + 26, y: top - 16 },
  };
}
