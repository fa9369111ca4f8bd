"""``python -m eigenmetric``, the same as the command."""

import sys

from eigenmetric.cli import main

sys.exit(main())
