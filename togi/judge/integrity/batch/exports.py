"""Exported names of the merge-base that a batch removed or changed."""

from collections.abc import Iterator

from togi.finding import Finding
from togi.go import paths
from togi.go.declarations import Declaration
from togi.go.helper.stream import ask_running
from togi.judge.integrity.batch.fix_batch import FixBatch
from togi.judge.integrity.rules import Rule


def changed_exports(batch: FixBatch) -> Iterator[Finding]:
    for was in batch.production[0]:
        is_public = all(part[:1].isupper() for part in was.name.split("."))
        base = batch.at_merge_base(was) if is_public and not paths.is_test(was.path) else None
        now = next(iter(batch.new.namesakes(was)), None)
        if base and not (now and any(_keeps_api(d, now) for d in (was, base))):
            what = "is exported at the merge-base and was removed or changed"
            yield Rule.EXPORTED_API.at(now or was, what, "keep its name and signature")


def _keeps_api(old: Declaration, new: Declaration) -> bool:
    before, after = (each.text.decode(errors="replace") for each in (old, new))
    return bool(ask_running("keeps-api", {"Old": before, "New": after}))
