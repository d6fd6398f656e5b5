// Who includes a header. A row names a path by its place in `paths`.

function includeLists(row, paths) {
  const chain = (via) =>
    via.length ? via.map((at, place) => [place > 0 && " › ", link(paths[at])]) : "(directly)";
  const chainName = (via) => via.map((at) => paths[at].name).join(" › ");
  return [
    includingFiles(row, paths, chain),
    directIncluders(row, paths),
    costList("Included via, the first time in each compile", {
      items: [
        ...row.chains.map(({ via, count, ns }) => ({ name: chainName(via), content: chain(via), count, ns })),
        ...otherChains(row),
      ],
      wholeNs: row.cumulative_ns,
    }),
  ];
}

function otherChains({ chains, count, cumulative_ns }) {
  const ns = cumulative_ns - sum(chains, (chain) => chain.ns);
  const rest = count == null ? null : count - sum(chains, (chain) => chain.count);
  return ns > 0 || rest > 0 ? [{ name: "(other chains)", count: rest, ns: Math.max(ns, 0) }] : [];
}

function includingFiles({ files, file_count }, paths, chain) {
  const items = files.flatMap(([via, numbers]) => numbers.map((at) => ({ file: paths[at], via })));
  const line = ({ file, via }) =>
    html("tr", {}, html("th", { scope: "row" }, link(file)), html("td", { class: "chain" }, via.length > 0 && "via ", chain(via)));
  const missing = file_count - items.length;
  const command = html("code", {}, "--subject header=NAME --by file");
  return shortList(`Read by ${counted(file_count, "source file")}, each by its shortest chain`, items, line, {
    note: missing > 0 && [`and ${number(missing)} more, which `, command, " lists"],
    isWide: true,
  });
}

function directIncluders({ included_by, includer_count }, paths) {
  const line = ([at, count]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, link(paths[at])),
      html("td", { class: "number muted" }, `in ${counted(count, "compile")}`),
    );
  const missing = includer_count - included_by.length;
  return shortList("Has an #include in", included_by, line, { note: missing > 0 && `and ${number(missing)} more` });
}
