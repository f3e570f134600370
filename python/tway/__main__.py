"""``python -m tway``."""

import sys

from tway._cli import main

if __name__ == "__main__":
    sys.exit(main())
