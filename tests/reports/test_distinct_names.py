from hypothesis import given
from hypothesis import strategies as st

from passtime.reports.distinct_names import distinct_labels, path_labels

from support.profiles import quick


def test_a_path_keeps_only_the_folders_that_tell_it_from_others():
    paths = ["/a/x/util.cpp", "/b/x/util.cpp", "/b/y/util.cpp", "util.cpp", "C:\\b\\main.cpp"]
    labels = ["a/x/util.cpp", "b/x/util.cpp", "y/util.cpp", "util.cpp", "main.cpp"]
    assert path_labels(paths) == dict(zip(paths, labels, strict=True))


def test_names_that_differ_in_the_part_that_is_cut_show_that_part():
    first, second = distinct_labels([f"{'a' * 60}-{day}-{'z' * 60}" for day in ("mon", "tue")], 50).values()
    assert ("mon" in first, "tue" in second, len(first) <= 50) == (True, True, True)


@quick
@given(st.sets(st.lists(st.sampled_from(["a", "b/", "<", ">", "::", "x" * 30])).map("".join)))
def test_no_two_labels_are_alike(names):
    assert (
        len(set(distinct_labels(names, 24).values())) == len(set(path_labels(names).values())) == len(names)
    )
