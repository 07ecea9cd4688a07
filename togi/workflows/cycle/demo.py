"""The repository of `togi demo --cycle`: three specs, and agents that follow a script."""

import json

from togi.workflows.cycle.config import CONFIG_NAME
from togi.workflows.demo.scratch import Scratch

_CART = """\
// Package shop prices a cart.
package shop

// Total adds up prices, in cents.
func Total(prices []int) int {
	total := 0
	for _, price := range prices {
		total += price
	}
	return total
}
"""
_FUNCTION = """\
package shop

// {name} {does}.
func {name}(total int) int {{
{body}
}}
"""
_TEST = """\
package shop

import "testing"

func Test{name}(t *testing.T) {{
	if got := {name}({given}); got != {wanted} {{
		t.Errorf("{name}({given}) = %d, want {wanted}", got)
	}}
}}
"""
_SPECS = {
    "1-discount": ("Discount", "Add Discount: ten per cent off a total."),
    "2-shipping": ("Shipping", "Add Shipping: 500 cents, and free from a total of 5000."),
    "3-tax": ("Tax", "Add Tax: a fifth of a total, rounded to the nearest cent."),
}
_STRENGTHS = {"planner": ["planning", "research"], "coder": ["code"], "reviewer": ["review"]}
_FREE_SHIPPING = "\tif total %s 5000 {\n\t\treturn 0\n\t}\n\treturn 500"

CYCLES = len(_SPECS)


def prepare_repository(scratch: Scratch, pause: float) -> None:
    """The first cycle is kept, the second after a retry, and the third is discarded."""
    discount = ("Discount", "takes ten per cent off", 1000, 900)
    shipping = ("Shipping", "is free from 5000 cents", 5000, 0)
    tax = ("Tax", "is a fifth of the total", 1000, 200)
    tries = [
        (_work(*discount, "\treturn total - total/10"), "Small, and tested.\nScore: 9/10\nPASS"),
        (_work(*shipping, _FREE_SHIPPING % ">"), "Reads well to me.\nScore: 8/10\nPASS"),
        (_work(*shipping, _FREE_SHIPPING % ">="), "The bound is right now.\nScore: 8/10\nPASS"),
        (_work(*tax, "\treturn total / 5"), "It rounds down.\nScore: 5/10\nNEEDS_REVISION"),
        (_work(*tax, "\treturn (total + 4) / 5"), "Now it rounds up.\nScore: 4/10\nFAIL"),
    ]
    answers = {
        "planner": [{"reply": "One new file, with a test beside it."}] * 2 * CYCLES,
        "coder": [files for files, _ in tries],
        "reviewer": [{"reply": review} for _, review in tries],
    }
    agents = {
        name: {
            "adapter": "custom",
            "command": "sh",
            "args": [str(scratch.agent(name, answers[name])), str(pause)],
            "strengths": strengths,
        }
        for name, strengths in _STRENGTHS.items()
    }
    config = json.dumps({"name": "shop", "agents": agents, "tasks": "specs"})
    specs = {f"specs/{id}.md": f"---\nname: {n}\n---\n{text}\n" for id, (n, text) in _SPECS.items()}
    scratch.commit({"cart.go": _CART, CONFIG_NAME: config, **specs}, "Open the shop")


def _work(name: str, does: str, given: int, wanted: int, body: str) -> dict[str, str]:
    return {
        f"{name.lower()}.go": _FUNCTION.format(name=name, does=does, body=body),
        f"{name.lower()}_test.go": _TEST.format(name=name, given=given, wanted=wanted),
        "reply": f"Added {name}, with a test.",
    }
