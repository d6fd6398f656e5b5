// Lays a directed graph out in layers, after Sugiyama. Edges that close a loop are turned round, long edges
// get a bend in each layer that they cross, and each vertex is then drawn towards its neighbours.

const BOX = { width: 116, height: 38 };
const LAYER_GAP = 40;
const SIDE_GAP = 14;
const SWEEPS = 12;

/**
 * `edges` have `from`, `to` and `weight`, and none is from a node to itself. Each gets `isBack`, and a
 * `route` of vertices from the top down. Gives a vertex, with its centre's `x` and `y`, for each node.
 */
function layOut(count, edges) {
  const vertex = (width, layer) => ({ width, layer, x: 0, above: [], below: [] });
  const nodes = Array.from({ length: count }, () => vertex(BOX.width, 0));
  const order = depthFirstOrder(count, edges);
  const place = new Map(order.map((node, at) => [node, at]));
  for (const edge of edges) edge.isBack = place.get(edge.from) > place.get(edge.to);
  const ends = (edge) => (edge.isBack ? [edge.to, edge.from] : [edge.from, edge.to]);
  for (const [top, bottom] of edges.map(ends).sort((a, b) => place.get(a[0]) - place.get(b[0]))) {
    nodes[bottom].layer = Math.max(nodes[bottom].layer, nodes[top].layer + 1);
  }
  const layers = Array.from({ length: largest(nodes, (node) => node.layer) + 1 }, () => []);
  for (const node of order) layers[nodes[node].layer].push(nodes[node]);
  for (const edge of edges) {
    const [top, bottom] = ends(edge).map((node) => nodes[node]);
    const bends = Array.from({ length: bottom.layer - top.layer - 1 }, (_, at) =>
      vertex(0, top.layer + at + 1),
    );
    for (const bend of bends) layers[bend.layer].push(bend);
    edge.route = [top, ...bends, bottom];
    edge.route.slice(1).forEach((lower, at) => {
      const upper = edge.route[at];
      const weight = upper.width && lower.width ? edge.weight : upper.width || lower.width ? 0.3 : 4;
      upper.below.push([lower, weight]);
      lower.above.push([upper, weight]);
    });
  }
  arrange(layers);
  const all = layers.flat();
  const left = -largest(all, (each) => each.width / 2 - each.x) - SIDE_GAP;
  for (const each of all) {
    each.x -= left;
    each.y = SIDE_GAP + BOX.height / 2 + each.layer * (BOX.height + LAYER_GAP);
  }
  const width = largest(all, (each) => each.x + each.width / 2) + 4 * SIDE_GAP;
  return { nodes, width, height: all.at(-1).y + BOX.height / 2 + SIDE_GAP };
}

/** Reverse postorder, in which only the edges that close a loop go backwards. */
function depthFirstOrder(count, edges) {
  const unexplored = Array.from({ length: count }, () => []);
  for (const edge of [...edges].sort((a, b) => a.weight - b.weight)) unexplored[edge.from].push(edge.to);
  const [seen, finished] = [new Set(), []];
  for (let start = 0; start < count; start++) {
    const path = seen.has(start) ? [] : [start];
    while (path.length) {
      seen.add(path.at(-1));
      const next = unexplored[path.at(-1)].pop();
      if (next === undefined) finished.push(path.pop());
      else if (!seen.has(next)) path.push(next);
    }
  }
  return finished.reverse();
}

/** Sweeps down and up. The first sweeps also reorder each layer, which undoes most crossings. */
function arrange(layers) {
  for (let sweep = 0; sweep <= 2 * SWEEPS; sweep++) {
    const [isDown, reorders] = [sweep % 2 === 0, sweep <= SWEEPS];
    for (const layer of isDown ? layers : [...layers].reverse()) {
      for (const each of layer) {
        const near = reorders ? each[isDown ? "above" : "below"] : [...each.above, ...each.below];
        each.pull = sum(near, ([, weight]) => weight) || 0.01;
        each.wish = near.length ? sum(near, ([other, weight]) => other.x * weight) / each.pull : each.x;
      }
      if (reorders) layer.sort((a, b) => a.wish - b.wish);
      spread(layer);
    }
  }
}

/** Puts each vertex as near its wish as order and room allow, by pooling those that would collide. */
function spread(layer) {
  const pools = [];
  let offset = 0;
  for (const each of layer) {
    each.offset = offset + each.width / 2;
    offset += each.width + SIDE_GAP;
    let pool = { members: [each], pull: each.pull, x: each.wish - each.offset };
    while (pools.length && pools.at(-1).x > pool.x) {
      const last = pools.pop();
      const pull = last.pull + pool.pull;
      pool = {
        members: last.members.concat(pool.members),
        pull,
        x: (last.x * last.pull + pool.x * pool.pull) / pull,
      };
    }
    pools.push(pool);
  }
  for (const pool of pools) for (const each of pool.members) each.x = pool.x + each.offset;
}
