from support.running import by_name, report


def coverage(path, tool, within, leave_out=(), also=()):
    """The share of the pass `within` that is in the tool's passes, or in Python's rows under them.

    `also` names other tools that are parts of this one.
    """
    data = report(path, "--view", "tree")
    tree, covered = data["tree"], 0
    for node in tree:
        chain = [node]
        while chain[-1]["parent"] is not None:
            chain.append(tree[chain[-1]["parent"]])
        own = next((each for each in chain if each["tool"] != "python"), node)
        is_own = own["tool"] in (tool, *also) and own["name"] not in leave_out
        if is_own and any(n["name"] == within for n in chain):
            covered += node["flat_ns"]
    return covered / by_name(data["passes"])[within]["cumulative_ns"]
