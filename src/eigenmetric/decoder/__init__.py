"""``AutoDecoder``, and the representations of raw epochs among which it chooses."""
