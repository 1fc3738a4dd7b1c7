"""Decides from a function's source whether a clock reading can steer that function.

It cannot if it only flows, through arithmetic, conversions, containers and local names, into a
delay, a timer, a watermark, a log or a yield. Any other use, and any doubt, means that it can.
"""

from __future__ import annotations

import ast
import enum
import functools
import itertools
import linecache
import re
import warnings
from types import CodeType

_Function = ast.FunctionDef | ast.Lambda
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, ast.Module)

#: Expressions whose value carries that of their parts, and that choose nothing by it.
_CARRIERS = (ast.BinOp, ast.Tuple, ast.List, ast.Dict, ast.JoinedStr, ast.FormattedValue)
_CONVERSION = re.compile(
    r"int|float|str|round|abs|min|max|math\.(floor|ceil)"
    r"|(\w+\.)*((Timestamp|Duration)(\.of|\.from_utc_datetime)?|TimestampedValue|timedelta)"
)
_CONVERTING_METHODS = frozenset(
    {"isoformat", "seconds", "strftime", "timestamp", "to_rfc3339", "total_seconds"}
)
_LOG_CALL = re.compile(
    r"((\w+\.)*(\w*_)?(log|logger|logging)|logging\.getLogger\(.*\))"
    r"\.(debug|info|warning|error|exception|critical|log)",
    re.IGNORECASE,
)


class Flow(enum.IntEnum):
    """Where a reading goes. Of several uses, the greatest decides."""

    HARMLESS = 0
    YIELDED = 1  # Harmless if it is Beam that takes it.
    STEERS = 2


class _Source:
    def __init__(self, file: str) -> None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                nodes = list(ast.walk(ast.parse("".join(linecache.getlines(file)))))
        except (SyntaxError, ValueError):
            nodes = []
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self._calls = [node for node in nodes if isinstance(node, ast.Call)]

    def flow_of_call(self, end: tuple[int | None, int | None]) -> Flow:
        calls = [call for call in self._calls if (call.end_lineno, call.end_col_offset) == end]
        return max(map(self._flow_of_result, calls), default=Flow.STEERS)

    def _flow_of_result(self, call: ast.Call) -> Flow:
        if isinstance(call.func, ast.Attribute) and call.func.attr == "set":
            return Flow.HARMLESS  # A gauge stamps its value, in compiled code that has no frame.
        return self._flow(call, set())

    def _scope(self, node: ast.AST) -> ast.AST:
        node = self._parents[node]
        return node if isinstance(node, _SCOPES) else self._scope(node)

    def _flow(self, value: ast.AST, followed: set[str]) -> Flow:
        user = self._parents[value]
        match user:
            case ast.Expr():
                return Flow.HARMLESS
            case ast.Yield():
                return Flow.YIELDED
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()) | ast.Attribute(attr="micros"):
                return self._flow(user, followed)
            case ast.Attribute(attr=method) if method in _CONVERTING_METHODS:
                call = self._parents[user]
                if isinstance(call, ast.Call) and call.func is user:
                    return self._flow(call, followed)
            case ast.keyword() if isinstance(call := self._parents[user], ast.Call):
                return self._flow_of_argument(call, followed)
            case ast.Call() if value is not user.func:
                return self._flow_of_argument(user, followed)
            case ast.Assign(targets=targets):
                return max(self._flow_of_target(target, followed) for target in targets)
            case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
                return self._flow_of_target(target, followed)
        return self._flow(user, followed) if isinstance(user, _CARRIERS) else Flow.STEERS

    def _flow_of_argument(self, call: ast.Call, followed: set[str]) -> Flow:
        callee = ast.unparse(call.func)
        receiver, _, method = callee.rpartition(".")
        if _CONVERSION.fullmatch(callee):
            return self._flow(call, followed)
        files = [ast.unparse(word.value) for word in call.keywords if word.arg in ("file", None)]
        harmless = (
            (receiver and method in ("defer_remainder", "set_watermark"))
            or (method == "set" and receiver in _timers_of(self._scope(call)))
            or (callee == "print" and set(files) <= {"sys.stdout", "sys.stderr"})
            or _LOG_CALL.fullmatch(callee)
        )
        return Flow.HARMLESS if harmless else Flow.STEERS

    def _flow_of_target(self, target: ast.expr, followed: set[str]) -> Flow:
        function = self._scope(target)
        if not isinstance(target, ast.Name) or not isinstance(function, ast.FunctionDef):
            return Flow.STEERS
        if target.id in followed:
            return Flow.HARMLESS
        followed.add(target.id)
        flow = Flow.HARMLESS
        for node in ast.walk(function):
            match node:
                case ast.Global(names=names) | ast.Nonlocal(names=names) if target.id in names:
                    return Flow.STEERS
                case ast.Name(id="locals" | "vars" | "eval" | "exec"):
                    return Flow.STEERS
                case ast.AugAssign(target=ast.Name(id=target.id)) if _is_container(node):
                    return Flow.STEERS
                case ast.Name(id=target.id, ctx=ast.Load()):
                    nested = self._scope(node) is not function
                    flow = max(flow, Flow.STEERS if nested else self._flow(node, followed))
        return flow


def _is_container(assignment: ast.AugAssign) -> bool:
    """`rows += [now]` changes a list that others may hold."""
    return any(isinstance(node, ast.Tuple | ast.List | ast.Dict) for node in ast.walk(assignment))


def _timers_of(scope: ast.AST) -> set[str]:
    if not isinstance(scope, _Function):
        return set()
    given = scope.args
    positional = zip(reversed(given.args), reversed(given.defaults), strict=False)
    return {
        parameter.arg
        for parameter, default in (
            *positional,
            *zip(given.kwonlyargs, given.kw_defaults, strict=True),
        )
        if isinstance(default, ast.Call) and ast.unparse(default.func).endswith("TimerParam")
    }


_source = functools.cache(_Source)


@functools.cache
def flow_at(file: str, code: CodeType, instruction: int) -> Flow:
    """Of the result of the call at this byte offset. Code objects of two files can be equal."""
    if not hasattr(code, "co_positions"):  # Python 3.10 knows only the line.
        return Flow.STEERS
    _, end_line, _, end_column = next(itertools.islice(code.co_positions(), instruction // 2, None))
    return _source(file).flow_of_call((end_line, end_column))
