// What LLVM's event names and details mean. Any other name is a plain pass.
#pragma once

#include "trace.h"

namespace passtime::llvm {

inline bool starts_with(Text text, Text start) { return text.substr(0, start.size()) == start; }
inline bool has(Text text, Text part) { return text.find(part) != Text::npos; }
inline bool ends_with(Text text, Text end) {
    return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

// The rest of a header's span, where launch/preload/clang_spans.c had to cut it.
constexpr Text RESUMED_HEADER = "SourceResumed";

// What an event's `args.detail` holds. Under `run`, launch/preload/clang_details.c leaves out some unused ones.
enum class Detail : char { UNUSED, HEADER, TEMPLATE, FUNCTION, MODULE, PASS, IR_UNIT, IR_MODULE };

inline Text without_arguments(Text name) { return name.substr(0, name.find('<')); }

inline Detail detail_of(Text name) {
    if (name == "Source" || name == RESUMED_HEADER) return Detail::HEADER;
    if (name == "InstantiateFunction" || name == "InstantiateClass") return Detail::TEMPLATE;
    if (name == "ParseFunctionDefinition" || name == "CodeGen Function" || name == "OptFunction")
        return Detail::FUNCTION;
    if (name == "OptModule") return Detail::MODULE;
    if (name == "RunPass" || name == "RunLoopPass") return Detail::PASS;
    if (starts_with(name, "ModuleTo") || ends_with(name, "Module>")) return Detail::IR_MODULE;
    // The optimiser's passes are named after their classes.
    Text type = without_arguments(name);
    bool is_optimiser =
        has(type, "Pass") || has(type, "Analysis") || has(type, "Manager") || ends_with(type, "AA");
    return is_optimiser ? Detail::IR_UNIT : Detail::UNUSED;
}

// An optimiser's pass runs on `[module]`, on a function, on `(functions, that, recurse)` or on a loop.
// Returns the function if there is just one.
inline Text function_of(Text unit) {
    if (unit == "[module]" || starts_with(unit, "<unnamed") || starts_with(unit, "loop %")) return {};
    if (unit.front() != '(' || unit.back() != ')') return unit;
    return has(unit, ", ") ? Text() : unit.substr(1, unit.size() - 2);
}

inline Traits traits_of(Text name) {
    Text type = without_arguments(name);
    Traits traits;
    traits.is_wrapper = name == "OptModule" || name == "OptFunction" || type == "RequireAnalysisPass";
    for (Text end : {"PassManager", "Pass Manager", "PassAdaptor", "InlinerWrapperPass", "RepeatedPass"})
        traits.is_wrapper |= ends_with(type, end);
    // In LLVM 14 the detail of a loop pass is the name of a block, which looks like a function's.
    traits.keeps_subject = ends_with(type, "ToLoopPassAdaptor");
    return traits;
}

inline Text tool_of(Text root) {
    return root == "ExecuteCompiler" ? "clang" : root == "ExecuteLinker" ? "lld" : "";
}

}  // namespace passtime::llvm
