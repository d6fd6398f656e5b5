// The table of one kind of subject: files, headers, templates, functions and so on.

function subjectsView({ rows, total, noun, is_path, sort, ...given }) {
  const name = (text, row) => [row.label, is_path && html("span", { class: "folder" }, splitPath(text)[0])];
  const columns = [{ ...nameColumn(noun, name), order: (row) => row.label }, givenColumns(given)];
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
      costList("Included via", chains, row.cumulative_ns, true),
      costList(`Costliest passes, by flat ${costMeasure.name}`, row.passes),
      costList(`Costliest instances, by flat ${costMeasure.name}`, row.instances, undefined, true),
    ),
  ];
}
