"""Commands: parsing and dispatch only."""

import gc

gc.set_threshold(200_000)  # imports and syntax trees make many objects, and few cycles
