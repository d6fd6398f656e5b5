// A function's listing and its source, shaded by how much they ran.

/** Gives the table, and the element of each block. */
function listingTable(blocks, describe, onPick) {
  const hottest = largest(blocks, (block) => block.heat);
  const line = (margin, ...content) =>
    html("tr", {}, html("td", { class: "margin" }, margin), html("td", {}, content));
  const way = ([to, , chance], at) => [
    at > 0 && ", ",
    html("button", { type: "button", class: "plain", onclick: () => onPick(to) }, blocks[to].label),
    chance && ` ${chance}`,
  ];
  const parts = blocks.map((block, index) => {
    const [, , ...remarks] = describe(index);
    const remark = html("span", {}, `  ${remarks.filter(Boolean).join("; ")}`);
    const count = block.count === 0 ? "never" : number(block.count);
    return html(
      "tbody",
      { class: block.count === 0 ? "never" : "shaded", style: shade(block.heat, hottest) },
      html(
        "tr",
        { class: "block" },
        html("th", { class: "number" }, count),
        html("th", {}, `${block.label}:`, remark),
      ),
      block.listing.map(([text, at], place) =>
        line(at === block.listing[place - 1]?.[1] ? "" : at, `  ${text}`),
      ),
      block.successors.length > 1 && block.count !== 0 && line("", "  → ", block.successors.map(way)),
    );
  });
  return { table: html("table", { class: "code listing" }, parts), parts };
}

/** Gives the table, the element of each `file:line`, and the share of the code that has no line. */
function sourceTable(files, blocks) {
  const whole = sum(blocks, (block) => (block.count ?? 0) * block.listing.length);
  const hottest = largest(files, (file) => largest(file.lines, (line) => line?.[2]?.[2]));
  const share = (instructions) => (instructions ? percent(instructions / whole) : "");
  const parts = new Map();
  const row = (file, line) => {
    const [at, text, counts] = line ?? ["…", "", null];
    const [count, flat, cumulative] = counts ?? [null, 0, 0];
    const figures = [count === 0 ? "never" : counts ? number(count) : "", share(flat), share(cumulative)];
    const node = html(
      "tr",
      { class: count === 0 ? "never" : "shaded", style: shade(cumulative, hottest) },
      figures.map((figure, at) => html("td", { class: at ? "number lesser" : "number" }, figure)),
      html("td", { class: "margin" }, String(at)),
      html("td", {}, text),
    );
    parts.set(`${file.label}:${at}`, node);
    return node;
  };
  const titles = { "hottest block": "", flat: "lesser", "cumul.": "lesser", line: "" };
  const bodies = files.map((file) => {
    const head = [
      ...Object.entries(titles).map(([title, rank]) => html("th", { class: `number ${rank}` }, title)),
      html("th", { title: file.name }, file.label),
    ];
    return html(
      "tbody",
      {},
      html("tr", { class: "block" }, head),
      file.lines.map((line) => row(file, line)),
    );
  });
  const placed = sum(files, (file) => sum(file.lines, (line) => line?.[2]?.[1]));
  return { table: html("table", { class: "code source" }, bodies), parts, unplaced: 1 - placed / whole };
}
