"""Which samples belong together, what each fold holds out, and what may be shuffled."""
