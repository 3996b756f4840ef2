"""The `mwp` command as a module, for launchers: accelerate launch -m modeling_mwp train"""

from .cli.main import mwp

if __name__ == "__main__":
    mwp()
