import time
from datetime import UTC, datetime

from tests.support.shop import BAD, branchy, saver
from tests.support.world import writes
from togi.finding import Finding

PACKAGE = "package shop\n"


def judged(repo, *arguments):
    return repo.report("--gate", "complexity", "--gate", "integrity", *arguments)


def waive_first(repo, report, *options):
    prefix = report.json["findings"][0]["fingerprint"][:8]
    repo.togi("waive", prefix, "--reason", 'a "table"\nof cases', *options).expect(0)
    return prefix


def test_the_fingerprint_recipe():
    def fingerprint(gate, rule_id, file, snippet):
        return Finding(
            gate=gate, rule_id=rule_id, file=file, snippet=snippet, line=1, message=""
        ).fingerprint

    assert (
        fingerprint(
            "integrity", "togi/new-suppression", "pkg/check.go", "func check(): //nolint:errcheck"
        )
        == "04d91d57bcf841de368a8a8898f42f1485955dc931b42618fa3487030974e5d9"
    )
    assert (
        fingerprint(
            "lint", "golangci-lint/errcheck", "./cmd/app/main.go", "\tf.Close()   // done  "
        )
        == "0c2963a2c6d171895b065b435cb3afbe5619900a67d0b3e579c8b360e8b85e64"
    )


def test_a_waiver_survives_a_move_but_covers_no_copy_and_no_growth(shop):
    shop.commit({"big.go": PACKAGE + branchy("Big", 17)})
    prefix = waive_first(shop, judged(shop).expect(1))
    [used] = judged(shop).expect(0).json["waivers"]
    assert used["author"] == "Tester <tester@example.com>"
    shop.commit({"lib/big.go": "package lib\n" + branchy("Big", 17)})
    assert [file for _, file in judged(shop).expect(1).findings] == ["lib/big.go"]
    shop.commit({"big.go": None})
    judged(shop).expect(0)
    shop.commit({"lib/big.go": "package lib\n" + branchy("Big", 18)})
    judged(shop).expect(1)
    shop.git("reset", "-q", "--hard", "HEAD^")
    assert prefix in shop.togi("waivers", "list").stdout
    shop.togi("waivers", "revoke", prefix).expect(0)
    judged(shop).expect(1)


def test_a_waiver_for_a_test_does_not_cover_a_later_edit(shop):
    shop.replace("add_test.go", "\tif Add", '\tt.Skip("later")\n\tif Add')
    shop.commit()
    report = judged(shop).expect(2)
    fingerprints = [finding["fingerprint"] for finding in report.json["findings"]]
    shop.togi("waive", *fingerprints, "--reason", "flaky").expect(0)
    judged(shop).expect(0)
    shop.replace("add_test.go", "t.Error", "t.Log")
    shop.commit()
    judged(shop).expect(2)


def test_a_waiver_covers_only_as_many_occurrences_as_were_approved(shop):
    shop.commit(BAD)
    waive_first(shop, shop.report().expect(1))
    shop.report().expect(0)
    shop.replace("bad.go", "\treturn nil", "\tos.Remove(path)\n\treturn nil")
    shop.commit()
    waive_first(shop, shop.report().expect(1))
    shop.report().expect(0)


def test_waivers_expire_and_can_be_cut_off_by_time(shop):
    shop.commit({"big.go": PACKAGE + branchy("Big", 17)})
    began = datetime.now(UTC).isoformat()
    waive_first(shop, judged(shop), "--expires", "1ms")
    time.sleep(0.01)
    waive_first(shop, judged(shop).expect(1), "--expires", "30d")
    judged(shop).expect(0)
    judged(shop, "--waivers-before", began).expect(1)


def test_a_branch_cannot_waive_for_itself(shop):
    shop.commit({"big.go": PACKAGE + branchy("Big", 17)})
    prefix = waive_first(shop, judged(shop))
    shared = shop.togi("waivers", "list", "--toml").stdout
    shop.togi("waivers", "revoke", prefix).expect(0)
    (shop.world.root / "team.toml").write_text(shared)
    judged(shop, "--waivers", "../team.toml").expect(0)
    shop.commit({".togi-waivers.toml": shared})
    assert judged(shop).expect(1).json["waivers"][0]["status"] == "added-by-branch"
    judged(shop, "--accept-new-waivers").expect(0)
    shop.git("switch", "-q", "main")
    shop.commit({".togi-waivers.toml": shared})
    shop.git("push", "-q")
    judged(shop, "--ref", "feat").expect(0)


def test_a_waiver_made_during_a_run_does_not_count_in_it(shop):
    shop.commit(BAD)
    fingerprint = shop.report().json["findings"][0]["fingerprint"]
    step = f"(cd {shop.path}; togi waive {fingerprint} --reason mine)\n" + writes(
        {"x.go": saver("X", checked=True)}
    )
    shop.fix("--no-seal", "--agent-command", shop.world.agent(step).command).expect(2)


def test_only_a_reported_finding_can_be_waived(shop):
    shop.commit({"big.go": PACKAGE + branchy("Big", 17)})
    fingerprint = judged(shop).json["findings"][0]["fingerprint"]
    assert (
        "no finding that a run reported"
        in shop.togi("waive", "f" * 64, "--reason", "x").expect(64).stderr
    )
    assert "a reason is" in shop.togi("waive", fingerprint, "--reason", " ").expect(64).stderr


def test_a_hand_written_waiver_may_last_until_the_last_day(shop):
    shop.commit({"big.go": PACKAGE + branchy("Big", 17)})
    fingerprint = judged(shop).expect(1).json["findings"][0]["fingerprint"]
    waiver = f'[[waiver]]\r\nfingerprint = "{fingerprint}"\r\nreason = "a table"\r\n'
    dates = "approved_at = 2024-01-02\r\nexpires_at = 9999-12-31T23:59:59\r\n"
    (shop.world.root / "team.toml").write_text(waiver + dates, encoding="utf-8-sig")
    shop.report("--gate", "complexity", "--waivers", "../team.toml", env={"TZ": "EST5"}).expect(0)
