"""Builder against challenger: `togi build` and `togi challenge`."""
