"""Symbols that a compile of the tests' small crates does not have."""

import pytest

from passtime.model.rust import generic_functions, is_rust, path_of

HASH = "17h0123456789abcdefE"


@pytest.mark.parametrize(
    ("name", "path"),
    [
        (f"_ZN3app4main{HASH}.llvm.123", "app::main"),
        ("app::main::h0123456789abcdef.specialized.1", "app::main"),
        (f"_ZN3app9caf$ue9$s{HASH}", "app::cafés"),
        (f"_ZN3app8a$ud800${HASH}", "app::a$ud800$"),
        ("<app[337c36fca893a389]::A<[u8; 16]>>::new", "<app::A<[u8; 16]>>::new"),
    ],
)
def test_a_path_has_no_hash_suffix_or_escape(name, path):
    assert is_rust(name)
    assert path_of(name) == path


@pytest.mark.parametrize("name", ["_ZN2ns5twiceIiEET_S1_", "std::hash<int>::operator()", "f[abi:cxx11]::g"])
def test_a_name_of_cxx_is_not_taken_for_rusts(name):
    assert not is_rust(name)


def test_an_arrow_closes_no_arguments_and_a_qualified_type_is_kept():
    names = {0: "<a::B<fn() -> u8> as a::C>::f::<[a::D<u8>]>", 1: "<a::E as a::C>::g"}
    assert generic_functions(names) == {0: "<a::B<$> as a::C>::f::<$>"}
