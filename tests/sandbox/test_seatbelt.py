"""The profile for macOS, which can be read on any system."""

from togi.sandbox.policy import Policy
from togi.sandbox.seatbelt import profile


def test_deeper_paths_come_later_so_that_they_win(tmp_path):
    top = tmp_path.resolve()
    (top / 'ho"me' / "work").mkdir(parents=True)
    policy = Policy(readable=[top], hidden=[top / 'ho"me'], writable=[top / 'ho"me' / "work"])
    rules = [line for line in profile(policy, []).splitlines() if str(top) in line]
    assert rules == [
        f'(allow file-read* (subpath "{top}"))',
        f'(deny file-read-data (subpath "{top}/ho\\"me"))',
        f'(allow file-read* file-write* network* (subpath "{top}/ho\\"me/work"))',
        f'(deny file-write-unlink (literal "{top}/ho\\"me/work"))',
    ]


def test_only_the_loopback_is_open_unless_the_network_is_let_in():
    closed = profile(Policy(), [5432])
    assert '(deny network-outbound (remote tcp "localhost:5432"))' in closed
    assert "(remote ip)" not in closed
    assert "(remote ip)" in profile(Policy(network=True), [])
