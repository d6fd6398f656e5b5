import pytest

from passtime.analysis.budget.header_readers import Readers
from passtime.analysis.budget.include_graph import IncludeGraphs
from passtime.analysis.budget.reading_files import reading_files
from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.model.cxx import collapsed, demangled

from support.profiles import add_process, profile_of


def rows(profile, kind, **query):
    return {row.name: row for row in budget(profile, Query(by=kind, **query)).subjects}


def flat(profile, kind):
    return {name: row.flat_ns for name, row in rows(profile, kind).items()}


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_ZN2ns1fEi", "ns::f(int)"),
        ("?f@@YAXH@Z", "void __cdecl f(int)"),
        ("i", "i"),
        ("_Z!", "_Z!"),
        ("_Reset", "_Reset"),
    ],
)
def test_only_symbols_are_demangled(symbol, name):
    assert demangled(symbol) == name


@pytest.mark.parametrize(
    ("name", "its_set"),
    [
        ("std::map<int, std::pair<A<1>, B>>::at<K>", "std::map<$>::at<$>"),
        ("S<int>::operator<<", "S<$>::operator<<"),
        ("S<int>::operator->", "S<$>::operator->"),
        ("S<int>::operator<=>", "S<$>::operator<=>"),
        ("bool operator<<<char>(S<char>)", "bool operator<<<$>(S<$>)"),
        ("std::operator<<char>", "std::operator<<$>"),
        ("std::operator>><char>", "std::operator>><$>"),
        ("F<auto () -> int>", "F<$>"),
        ("Less<1 < 2>", "Less<1 < 2>"),
        ("L" + "<L" * 5000 + ">" * 5000, "L<$>"),
    ],
    ids=lambda text: text[:30],
)
def test_a_set_s_name_has_no_template_arguments(name, its_set):
    assert collapsed(name) == its_set


def test_instances_nested_in_their_own_set_count_once():
    nested = {
        "I @template:T<2>": 1,
        "I @template:T<2>/template:U<1>": 2,
        "I @template:T<2>/template:U<1>/template:T<1>": 4,
    }
    row = rows(profile_of(nested), "template-set")["T<$>"]
    assert (row.kind, row.flat_ns, row.cumulative_ns, row.count) == ("template-set", 5, 7, 2)


FUNCTIONS = {
    "CodeGen @function:ns::f": 1,
    "Opt @function:_ZN2ns1fEi": 2,
    "CodeGen @function:g": 4,
    "Opt @function:_Z1gi": 8,
    "Opt @function:_Z1gc": 16,
    "CodeGen @function:twice<int>": 32,
    "Opt @function:_Z5twiceIiEvv": 64,
    "Opt @function:_Z5twiceIcEvv": 128,
}


def test_a_function_has_its_front_end_s_time_unless_it_is_overloaded():
    assert flat(profile_of(FUNCTIONS), "function") == {
        "ns::f(int)": 3,
        "g": 4,
        "g(int)": 8,
        "g(char)": 16,
        "void twice<int>()": 96,
        "void twice<char>()": 128,
    }


def test_function_sets_hold_the_instances_of_templates():
    assert flat(profile_of(FUNCTIONS), "function-set") == {"void twice<$>()": 224}
    assert flat(profile_of({"Opt @function:main": 1}), "function-set") == {}


@pytest.mark.parametrize(
    ("subject", "times"),
    [
        (("function", "ns::f(int)"), {"CodeGen": 1, "Opt": 2}),
        (("function", "_ZN2ns1fEi"), {"CodeGen": 1, "Opt": 2}),
        (("function", "g(*)"), {"Opt": 24}),
        (("function-set", "*twice*"), {"CodeGen": 32, "Opt": 192}),
    ],
)
def test_a_function_s_passes_are_found_by_signature_symbol_or_set(subject, times):
    passes = budget(profile_of(FUNCTIONS), Query(subjects=(subject,))).passes
    assert {row.name: row.flat_ns for row in passes} == times


def test_a_file_s_time_is_split_into_front_end_and_back_end():
    compile_ = {"Run": 1, "Run/Frontend": 2, "Run/Frontend/Parse": 4, "Run/Backend/Opt": 8}
    profile = profile_of(compile_, tool="clang", file="a.c", stated={"Backend": (10, 1)})
    add_process(profile, {"as": 16}, tool="as", file="a.c")
    add_process(profile, {"Frontend": 32}, tool="clang", file="checked.c")
    add_process(profile, {"as": 64}, tool="as", file="b.s")

    def ends(**query):
        return {
            name: (row.frontend_ns, row.backend_ns) for name, row in rows(profile, "file", **query).items()
        }

    assert ends() == {"a.c": (6, 10), "checked.c": (32, 0), "b.s": (None, None)}
    assert ends(focus=("Parse",)) == {"a.c": (4, 0)}


def test_a_header_s_chains_are_ranked_by_how_often_they_include_it():
    profile = profile_of({"Parse": 500}, headers={"v.h": 100})
    for _ in range(2):
        add_process(
            profile, {"Parse": 50}, headers={"a.h": 1, "a.h/b.h": 2, "a.h/b.h/v.h": 4, "a.h/b.h/v.h/w.h": 8}
        )
    row = rows(profile, "header")["v.h"]
    assert (row.count, row.flat_ns, row.cumulative_ns) == (3, 108, 124)
    assert [(c.via, c.count, c.cumulative_ns) for c in row.chains] == [(["a.h", "b.h"], 2, 24), ([], 1, 100)]


def test_a_file_without_a_graph_reads_a_header_by_the_shortest_chain_that_it_took():
    paths = ["a.h", "b.h", "b.h/a.h", "b.h/a.h/v.h", "c.h", "c.h/d.h", "c.h/d.h/e.h", "c.h/d.h/e.h/v.h"]
    profile = profile_of({"Parse": 50}, headers={"w.h": 1})
    add_process(profile, {"Parse": 50}, headers=dict.fromkeys(paths, 1))
    profile.processes[0].file, profile.processes[1].file = "x.c", "y.c"
    readers = rows(profile, "file", subjects=(("header", "v.h"),))
    assert {name: row.via for name, row in readers.items()} == {"y.c": ["b.h", "a.h"]}
    on_the_page = reading_files(Readers(IncludeGraphs(profile), profile.processes), ["v.h", "a.h"], None)
    assert on_the_page == {"v.h": {"y.c": ("b.h", "a.h")}, "a.h": {"y.c": ()}}


def test_the_default_view_reads_no_subject():
    profile = profile_of({"Frontend @function:f": 5}, tool="clang")
    profile.names.nesting = profile.names.subject_names = None
    profile.processes[0].subjects = profile.processes[0].tags = None
    assert budget(profile, Query(hide_wrappers=True)).front_and_back == (5, 0)
