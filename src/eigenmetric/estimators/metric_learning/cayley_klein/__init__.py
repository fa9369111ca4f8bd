"""LMNN and MMC, flat and with a Cayley-Klein distance."""
