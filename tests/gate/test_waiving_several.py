"""`togi waive` with several fingerprints."""

from tests.support.shop import BAD, saver


def test_several_findings_are_waived_together_or_not_at_all(shop):
    shop.commit({**BAD, "worse.go": saver("Worse")})
    first, second = (finding["fingerprint"] for finding in shop.report().json["findings"])

    shop.togi("waive", first, "nothing", "--reason", "known").expect(64)
    assert shop.togi("waivers", "list").stdout == "no waivers\n"

    shop.togi("waive", first, second[:12], first[:12], "--reason", "known").expect(0)
    assert len(shop.togi("waivers", "list").stdout.splitlines()) == 2
    shop.report().expect(0)
