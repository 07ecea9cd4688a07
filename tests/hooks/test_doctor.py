"""What `togi doctor` says of the hook."""

from tests.support.shop import use_plain_hook


def test_a_hook_that_git_skips_is_not_called_sound(shop):
    use_plain_hook(shop)
    (shop.path / ".git" / "hooks" / "pre-push").chmod(0o644)
    assert "is not executable" in shop.togi("doctor").expect(0).stdout
