"""rustc's `-Z time-passes`, as text or with `-Z time-passes-format=json`.

    time:   0.007; rss:   41MB ->   51MB (  +10MB)  expand_crate
    time: {"pass":"expand_crate","time":0.008001476,"rss_start":41136128,"rss_end":51286016}

A line is printed when its pass ends, and includes the passes inside it. Nothing shows which those are, so
the nesting comes from a table, and other names are outermost. `total` ends a compile and is its work.
rustdoc has no `total`: it ends with `render_html` or `render_json`, and its work is its outermost rows.

Cargo mixes the lines of crates that compile at once. Their rows are pooled, and shared among those compiles
in proportion to their totals, so each pass's sum is right.
"""

import re

from passtime.model.process import Source
from passtime.readers.building.audit import Cause
from passtime.readers.building.nesting import KnownNesting, Rows
from passtime.readers.building.proportion import divide, divide_rows
from passtime.readers.building.scanner import LogScanner

TOOL = "rustc"
TEXT = Source("rustc -Z time-passes", "wall", resolution_ns=1_000_000, nested=True)
JSON = Source("rustc -Z time-passes", "wall", resolution_ns=1, nested=True)

_CHILDREN = {
    "configure_and_expand": "crate_injection macro_expand_crate AST_validation resolve_crate",
    "macro_expand_crate": "expand_crate check_unused_macros",
    "resolve_crate": "finalize_imports compute_effective_visibilities lint_reexports "
    "finalize_macro_resolutions late_resolve_crate resolve_main resolve_check_unused resolve_report_errors "
    "resolve_postprocess",
    "misc_checking_1": "looking_for_entry_point check_externally_implementable_items "
    "looking_for_derive_registrar unused_lib_feature_checking",
    "type_check_crate": "coherence_checking emit_ast_lowering_delayed_lints type_collecting wf_checking "
    "impl_wf_inference item_types_checking item_bodies_checking",
    "misc_checking_3": "lint_checking privacy_checking_modules check_lint_expectations",
    "lint_checking": "crate_lints module_lints",
    "codegen_crate": "write_allocator_module find_cgu_reuse codegen_to_LLVM_IR",
    "serialize_dep_graph": "assert_dep_graph incr_comp_persist_result_cache incr_comp_persist_dep_graph",
    "incr_comp_persist_result_cache": "incr_comp_serialize_result_cache",
    "incr_comp_serialize_result_cache": "encode_query_results",
    "finish_ongoing_codegen": "join_worker_thread",
    "link": "serialize_work_products link_crate",
    "link_crate": "link_binary",
    "link_binary": "link_binary_check_files_are_writeable run_linker link_binary_remove_temps link_rlib",
    # rustdoc runs parts of rustc's passes, which go under the nearest ancestor that it prints.
    "run_global_ctxt": "type_check_crate misc_checking_1 missing_docs check_mod_attrs clean_crate "
    "create_format_cache check_doc_test_visibility",
    "missing_docs": "misc_checking_3",
    "collect-trait-impls": "collect_synthetic_impls collect_items_for_trait_impls",
}
_PARENTS = {child: parent for parent, children in _CHILDREN.items() for child in children.split()}
_ON_DEMAND = (
    "monomorphization_collector_root_collections",
    "monomorphization_collector_graph_walk",
    "partition_and_assert_distinct_symbols",
)
_DEMANDERS = ("generate_crate_metadata", "codegen_crate")
"""The passes above run inside whichever of these needs them first: the metadata, in a library."""
_FIRST, _TOTAL = "parse_crate", "total"
_RENDERERS = ("render_html", "render_json")
_AFTER_RENDERING = "serialize_dep_graph"
_SPECIAL = frozenset({*_ON_DEMAND, *_RENDERERS, _AFTER_RENDERING, *_DEMANDERS, _FIRST, _TOTAL})

_TEXT_MARK, _JSON_MARK = "; rss: ", 'time: {"pass"'
# On macOS, versions before 2021 print no memory.
_TEXT = re.compile(
    r"time: ++(\d{1,7}+\.\d{3})(?:; rss: [^B]++B(?>(?: ->[^B]++B(?: \([^)]++\))?)?)\s++|\t)([^\s:;]++)\s*+$"
)
_JSON = re.compile(r'time: \{"pass": ?"([^"\s]++)", ?"time": ?(\d{1,7}+(?:\.\d++)?(?:e-\d++)?)(?:,(?!\d)|\})')
_OLD = re.compile(r"time: \d++\.\d{3}(?:; rss: \d++MB)?\s++(?:parsing|[A-Za-z][\w-]*+ [\w\[-][^;]*+)\s*+$")
"""Until 2019 passes were named in words, and nested by their indentation."""
_CARGO = re.compile(r"\s(?:(?:Compiling|Checking) \S+ v\d|(Finished) .* target\(s\) in )")

_SCALED = "rustc's passes exceed the pass or the total that they lie in. They were scaled down to fit."
_REPLAYED = (
    "these timings follow no `Compiling` line, so cargo probably replayed them from an earlier build. "
    "Run `cargo clean` first."
)


def _ancestry(key: str) -> list[str] | None:
    """A key is a name, or a parent and a name. The LLVM rows run on another thread, beside the others."""
    if key.startswith("LLVM_"):
        return None
    path = key.split()
    while parent := _parent(path[0]):
        path.insert(0, parent)
    return path


def _parent(name: str) -> str | None:
    """rustdoc's passes over the crate have hyphens, and its renderer's steps end in their format."""
    if name.endswith(("(html)", "(json)")):
        return f"render_{name[-5:-1]}"
    return _PARENTS.get(name) or ("run_global_ctxt" if "-" in name and "(" not in name else None)


class Scanner(LogScanner):
    report = "rustc's timings"
    row_like = re.compile(
        r'time: ++(?:\d++[.,]\d{3}(?:; r|\t)|\d++ns; r|\{"pass"(?:[^}]*?"time": ?\d++,\d)?)'
    )
    old_row_like = _OLD
    mark, needs_heading = "time: ", False
    triggers = (_TEXT_MARK, _JSON_MARK, f"\t{_FIRST}", "   Compiling ", "    Checking ")
    cut_off_warning = "rustc's timings have no `total` line. The lines that they have are used."
    patience = lookahead = 20  # Cargo's next line follows within these.
    resumes = True

    def set_up(self) -> None:
        self._nesting = KnownNesting(self.builder, TOOL, _ancestry)
        self._source = TEXT
        self._is_announced = self._is_old = False
        self._rendered_at = 0
        self._unannounced = 0
        """The first line of timings that cargo did not say it was compiling."""

    def reset(self) -> None:
        self._rows: Rows = {}
        self._on_demand: list[tuple[str, int]] = []
        self._totals: list[int] = []
        self._starts = self._documented = 0
        self._new_name: str | None = None

    def take(self, line: str, number: int) -> bool:
        if self._is_old and _FIRST not in line and "MB ->" not in line and self.row_like.search(line):
            self.doubt(number, Cause.OLD_LAYOUT)
            return True
        if (row := _TEXT.search(line)) and row[2] != "parsing":
            seconds, name = row.groups()
            self._source = TEXT
        elif row := _JSON.search(line):
            name, seconds = row.groups()
            self._source = JSON
        else:
            return self._take_other(line, number)
        if name == _AFTER_RENDERING and not self.began and self._rendered_at == self.latest > 0:
            return True
        ns = round(float(seconds) * 1e9)
        self.began, self._new_name = self.began or number, None
        if name in _SPECIAL:
            self._take_special(name, ns, number)
        elif name in self._rows:
            self._rows[name] += ns
        else:
            self._rows[name] = ns
            self._new_name = name
        return True

    def drop_last_row(self) -> None:
        if self._new_name:
            del self._rows[self._new_name]

    def may_repeat(self, line: str) -> bool:
        """Brief passes can be alike, within a crate or in two that started together."""
        return " 0.000;" in line or (self._starts > 1 and " 0.00" in line)

    def _take_other(self, line: str, number: int) -> bool:
        if cargo := _CARGO.search(line):
            if self._unannounced:
                self.warn(self._unannounced, _REPLAYED)
            self._is_announced, self._unannounced = not cargo[1], 0
        elif _OLD.search(line):
            self._is_old = True
            self.doubt(number, Cause.OLD_LAYOUT)
            return True
        return False

    def _take_special(self, name: str, ns: int, number: int) -> None:
        if name in _ON_DEMAND:
            self._on_demand.append((name, ns))
        elif name == _TOTAL:
            self._totals.append(ns)
            if not self._is_announced:
                self._unannounced = self._unannounced or self.began
        else:
            self._rows[name] = self._rows.get(name, 0) + ns
            if name == _FIRST:
                self._starts, self._is_old = self._starts + 1, False
            elif name in _RENDERERS:
                self._documented, self._rendered_at = self._documented + 1, number
            elif name in _DEMANDERS:
                self._place_on_demand(name, ns)
        if name in (_TOTAL, *_RENDERERS) and len(self._totals) + self._documented >= self._starts:
            self.end()

    def _place_on_demand(self, parent: str, room_ns: int | None) -> None:
        """Rows that do not fit are another crate's, and wait for their own parent."""
        waiting, self._on_demand = self._on_demand, []
        for name, ns in waiting:
            if room_ns is not None and ns > room_ns + self._source.resolution_ns and len(waiting) < 100:
                self._on_demand.append((name, ns))
            else:
                key = f"{parent} {name}"
                self._rows[key] = self._rows.get(key, 0) + ns
                room_ns = None if room_ns is None else max(room_ns - ns, 0)

    def add_report(self, total_ns: int | None) -> bool:
        self._place_on_demand(_DEMANDERS[-1], None)
        if self._documented:
            missing = self._nesting.least_total_ns(self._rows) - sum(self._totals)
            self._totals += divide(max(missing, 0), [1] * self._documented)
        elif total_ns is None:
            missing = self._nesting.least_total_ns(self._rows) - sum(self._totals)
            if missing > 0 or (self._rows and not self._totals):
                self._totals.append(max(missing, 0))
        for rows, total in zip(divide_rows(self._rows, self._totals), self._totals, strict=True):
            _, fits = self._nesting.add(rows, total, self._source)
            if not fits and len(self._totals) == 1:
                self.warn(self.began, _SCALED)
        if len(self._totals) > 1 and self._nesting.least_total_ns(self._rows) > 1.01 * sum(self._totals):
            self.warn(self.began, _SCALED)
        return True
