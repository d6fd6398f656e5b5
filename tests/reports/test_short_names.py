import pytest
from hypothesis import given
from hypothesis import strategies as st

from passtime.reports.short_names import short_name

from support.profiles import quick


@pytest.mark.parametrize(
    ("name", "length", "short"),
    [
        ("/usr/include/c++/12/bits/basic_string.h", 26, ".../12/bits/basic_string.h"),
        ("std::vector<std::pair<int, long>>::push_back", 38, "std::vector<std::pair<...>>::push_back"),
        ("std::tuple<first_type, second_type, third>", 25, "std::tuple<first_type...>"),
        ("ns::name[abi:cxx11](int)", 20, "ns::name(int)"),
        ("testing::internal::Printer::Print(int, char const*)", 25, "...::Printer::Print(...)"),
        ("Stream<wchar_t, Traits>::operator<<", 24, "Stream<...>::operator<<"),
        ("numba.cpython.numbers.power.<locals>.inner", 26, "...power.<locals>.inner"),
        ("X86 DAG->DAG Instruction Selection", 21, "X86 DAG->DAG...ection"),
    ],
)
def test_a_long_name_keeps_its_telling_part(name, length, short):
    assert short_name(name, length) == short


@quick
@given(st.lists(st.sampled_from([*"<>()/ .", "::", "name", "operator"])).map("".join), st.integers(4, 30))
def test_any_name_fits_and_a_short_one_is_untouched(name, length):
    short = short_name(name, length)
    assert short == name if len(name) <= length else len(short) <= length


def test_a_remark_and_a_line_s_number_are_the_last_to_go():
    assert short_name("pkg.module:Class.method > (no symbol)", 30) == "...Class.method > (no symbol)"
    assert (
        short_name("Cython/Compiler/Builtin.py:943 (init_builtin_exceptions)", 28)
        == ".../Compiler/Builtin.py:943"
    )
