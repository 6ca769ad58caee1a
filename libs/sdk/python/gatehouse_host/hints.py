"""Evaluates hints that were left as text."""

from __future__ import annotations

import ast
from typing import Any, ForwardRef, Union

import gatehouse


class DefinitionError(Exception):
    """The author's mistake, which needs no trace."""


class _SpellOutUnions(ast.NodeTransformer):
    """Python 3.9 lets `A | B` stand in a postponed hint, but cannot evaluate it."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitOr):
            return node
        members = ast.Tuple([node.left, node.right], ast.Load())
        return ast.Subscript(ast.Name("__union__", ast.Load()), members, ast.Load())


def evaluate(hint: Any, namespace: dict[str, Any]) -> Any:
    """`typing.get_type_hints` would fail on all of a function's hints for the sake of its return type."""
    while isinstance(hint, (str, ForwardRef)):
        text = hint if isinstance(hint, str) else hint.__forward_arg__
        # Ours may have been imported for the type checker alone.
        names = {name: getattr(gatehouse, name) for name in gatehouse.__all__}
        try:
            tree = ast.fix_missing_locations(_SpellOutUnions().visit(ast.parse(text.strip(), mode="eval")))
            hint = eval(compile(tree, "<hint>", "eval"), {**names, **namespace, "__union__": Union})
        except Exception as error:
            raise DefinitionError(f"the hint {text} cannot be evaluated: {error}") from None
        if hint == text:
            raise DefinitionError(f"the hint {text} is not a type")
    return hint
