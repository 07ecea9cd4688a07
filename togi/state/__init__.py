"""Settings, the ledger, waivers and caches."""
