"""The `lowtide` command, able to run Beam programs."""

import os
import sys

from lowtide.host.command import fix_hash_order, run_command


def main() -> None:
    fix_hash_order()
    os.environ["LOWTIDE_PYTHON"] = sys.executable  # `sweep --dask` starts its relay with it.
    sys.exit(run_command(sys.argv[1:]))


if __name__ == "__main__":
    main()
