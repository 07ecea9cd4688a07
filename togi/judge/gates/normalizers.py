"""From a tool's output to issues. ToolOutput that cannot be read whole is an error, never clean."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from togi.errors import ToolError
from togi.golangci.report import read_report
from togi.judge.gates import templates
from togi.judge.gates.definitions import Binding, compile_re2
from togi.tool_output import Issue, ToolOutput

_GO_NOISE = re.compile(r"go: (downloading|finding|extracting) .*|\s*")


def normalize(binding: Binding, text: str) -> ToolOutput:
    if not text.strip():
        return ToolOutput()
    reader = _READERS[binding.normalizer.partition(":")[0]]
    try:
        return reader(binding, text)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ToolError(f"cannot read the output of {binding.tool}: {cause}") from None


def meaningful_lines(binding: Binding, text: str) -> list[str]:
    ignored = compile_re2(binding.ignore_lines or "")
    lines = (line.removesuffix("\r") for line in text.split("\n"))
    return [line for line in lines if not ignored.fullmatch(line) and not _GO_NOISE.fullmatch(line)]


def _regex(binding: Binding, text: str) -> ToolOutput:
    pattern = compile_re2(binding.normalizer.removeprefix("regex:"))
    output = ToolOutput()
    for line in meaningful_lines(binding, text):
        if not (match := pattern.fullmatch(line)):
            raise ValueError(f"this line does not match the gate's pattern: {line[:300]!r}")
        rule_id, message, severity = (
            templates.render(template, match.groupdict())
            for template in (binding.rule_id, binding.message, binding.severity)
        )
        output.issues.append(Issue(rule_id, match["file"], int(match["line"]), message, severity))
    return output


def _sarif(binding: Binding, text: str) -> ToolOutput:
    output = ToolOutput()
    for run in json.loads(text)["runs"]:
        if any(call.get("executionSuccessful") is False for call in run.get("invocations") or ()):
            raise ToolError(f"{binding.tool} says that its run failed")
        rules = run.get("tool", {}).get("driver", {}).get("rules") or []
        for result in run["results"]:
            accepted = (s.get("status", "accepted") for s in result.get("suppressions") or ())
            if result.get("kind", "fail") == "fail" and "accepted" not in accepted:
                output.issues.append(_sarif_issue(binding, run, rules, result))
    return output


def _sarif_issue(binding: Binding, run: Any, rules: Any, result: Any) -> Issue:
    rule_id = result.get("ruleId") or rules[result["ruleIndex"]]["id"]
    rule: Any = next((rule for rule in rules if rule.get("id") == rule_id), {})
    place = result["locations"][0]["physicalLocation"]
    artifact, region = place["artifactLocation"], place.get("region", {})
    root = run.get("originalUriBaseIds", {}).get(artifact.get("uriBaseId"), {}).get("uri", "")
    uri = artifact["uri"] if artifact["uri"].startswith(("file:", "/")) else root + artifact["uri"]
    return Issue(
        f"{binding.tool}/{rule_id}",
        unquote(urlsplit(uri).path if uri.startswith("file:") else uri),
        region.get("startLine", 1),
        result["message"]["text"],
        result.get("level") or rule.get("defaultConfiguration", {}).get("level", "warning"),
    )


def _exec(binding: Binding, text: str) -> ToolOutput:
    return ToolOutput(
        [
            Issue(
                item.get("rule_id") or binding.rule_id,
                item["file"],
                item["line"],
                item["message"],
                item.get("severity") or "",
                item.get("end_line"),
            )
            for item in _findings_json(text)
        ]
    )


def _findings_json(text: str) -> Iterator[Any]:
    """A list, an object that holds one under `findings`, or one finding after another."""
    decoder, position = json.JSONDecoder(), 0
    while start := re.compile(r"\S").search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        listed = value.get("findings", [value]) if isinstance(value, dict) else value
        yield from listed or ()


_READERS: dict[str, Callable[[Binding, str], ToolOutput]] = {
    "regex": _regex,
    "golangci-json": lambda _, text: read_report(text),
    "sarif": _sarif,
    "exec": _exec,
}
