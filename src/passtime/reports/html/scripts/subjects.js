// The table of one kind of subject: files, headers, templates, functions and so on.

function subjectsView({ rows, total, noun, is_path, sort, paths, ...given }) {
  const name = (text, row) => [row.label, is_path && folderOf(text, row.label)];
  const columns = [{ ...nameColumn(noun, name), order: (row) => row.label }, givenColumns(given)];
  const flat = `by flat ${costMeasure.name}`;
  const detail = (row) => [
    wholeName([row.name, row.is_system && html("span", { class: "tag" }, "system")]),
    lists(
      paths && includeLists(row, paths),
      costList(`Costliest passes, ${flat}`, row.passes),
      costList(`Costliest instances, ${flat}`, { ...row.instances, isWide: true }),
    ),
    row.in_tree && hint(treeLink(row)),
  ];
  return tableView({ rows, total, columns, noun, sort, detail, words: (row) => row.name });
}

/** What a path has before its label. */
function folderOf(path, label) {
  return html("span", { class: "folder" }, path.slice(0, Math.max(path.length - label.length - 1, 0)));
}
