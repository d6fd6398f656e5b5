// The table of one kind of subject: files, headers, templates, functions and so on.

function subjectsView({ rows, total, whole, noun, is_path, sort }) {
  const byCumulative = sort === "cumulative_ns";
  const [flat, cumulative] = [
    column("flat_ns", "flat", duration),
    column("cumulative_ns", "cumulative", duration),
  ];
  const [first, second] = byCumulative ? [cumulative, flat] : [flat, cumulative];
  const name = (text, row) => [row.label, is_path && html("span", { class: "folder" }, splitPath(text)[0])];
  const columns = [
    { ...nameColumn(noun, name), order: (row) => row.label },
    first,
    shareColumns(whole, first.value),
    { ...second, rank: "lesser" },
    column("count", "count", number, { rank: "lesser" }),
    column("frontend_ns", "front end", duration, { rank: "minor" }),
    column("backend_ns", "back end", duration, { rank: "minor" }),
  ];
  return tableView({ rows, total, columns, noun, sort, detail: subjectDetail, words: (row) => row.name });
}

function subjectDetail(row) {
  const chains = (row.chains ?? []).map((chain) => ({
    name: chain.via.join(" › "),
    label: chain.via.map((path) => splitPath(path)[1]).join(" › ") || "(directly)",
    count: chain.count,
    ns: chain.cumulative_ns,
  }));
  return [
    wholeName(row.name),
    lists(
      timeList("Included via", chains, row.cumulative_ns, true),
      timeList("Costliest passes, by flat time", row.passes),
      timeList("Costliest instances, by flat time", row.instances, undefined, true),
    ),
  ];
}
