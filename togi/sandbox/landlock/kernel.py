"""System calls that Python does not wrap."""

import ctypes
import os
import struct

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # as seccomp names them
# Each call's number on x86-64 and on arm64, which lacks some old ones.
_NUMBERS = {
    "add_key": (248, 217), "capset": (126, 91), "chmod": (90, None), "chown": (92, None),
    "connect": (42, 203), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "fchown": (93, 55), "fchownat": (260, 54), "fcntl": (72, 25), "fremovexattr": (199, 16),
    "fsetxattr": (190, 7), "futimesat": (261, None), "io_uring_setup": (425, 425),
    "ioctl": (16, 29), "keyctl": (250, 219), "kill": (62, 129), "landlock_add_rule": (445, 445),
    "landlock_create_ruleset": (444, 444), "landlock_restrict_self": (446, 446),
    "lchown": (94, None), "lremovexattr": (198, 15), "lsetxattr": (189, 6),
    "mq_open": (240, 180), "mq_unlink": (241, 181), "msgctl": (71, 187), "msgget": (68, 186),
    "msgrcv": (70, 188), "msgsnd": (69, 189), "pidfd_send_signal": (424, 424),
    "prctl": (157, 167), "prlimit64": (302, 261), "removexattr": (197, 14),
    "request_key": (249, 218), "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
    "seccomp": (317, 277), "semctl": (66, 191), "semget": (64, 190), "semop": (65, 193),
    "semtimedop": (220, 192), "sendmmsg": (307, 269), "sendmsg": (46, 211), "sendto": (44, 206),
    "setxattr": (188, 5), "shmat": (30, 196), "shmctl": (31, 195), "shmget": (29, 194),
    "socket": (41, 198), "socketpair": (53, 199), "tgkill": (234, 131), "tkill": (200, 130),
    "utime": (132, None), "utimensat": (280, 88), "utimes": (235, None),
}  # fmt: skip
MACHINE = os.uname().machine
NUMBERS = {
    name: number
    for name, numbers in _NUMBERS.items()
    if (number := numbers[MACHINE == "aarch64"]) is not None
}

SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 1, 36, 38
_CAPABILITY_VERSION = 0x20080522


def call(name: str, *arguments: int | bytes | ctypes.Array[ctypes.c_char] | None) -> int:
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
    result: int = _libc.syscall(ctypes.c_long(NUMBERS[name]), *words)
    if result < 0:
        raise refusal(ctypes.get_errno())
    return result


def refusal(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def set_option(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def drop_privileges() -> None:
    """For good: not even a set-user-ID program, or one that root starts, gets them back."""
    set_option(_SET_NO_NEW_PRIVILEGES, 1)
    call(
        "capset", ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0)), bytes(24)
    )
