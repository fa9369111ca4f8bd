"""The config: its types, its defaults and its checks."""
