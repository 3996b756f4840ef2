"""The options of `accelerate launch` that a recipe also has."""

import os
import re
from argparse import ArgumentParser
from contextlib import suppress

import psutil

from ..errors import MwpError

SETTINGS = {"mixed_precision": "precision", "gradient_accumulation_steps": "accumulate", "gradient_clipping": "clip"}


def _launch_command() -> list[str]:
    process = psutil.Process()
    with suppress(psutil.Error):  # the processes further up may be another user's
        while process := process.parent():
            if re.search(r"accelerate\S*\Wlaunch", " ".join(process.cmdline())):
                return process.cmdline()
    return []


def launcher_overrides() -> list[str]:
    """As `KEY=VALUE`, from the launcher's command line.

    The environment that it passes on has no accumulation or clipping, and says `no` where no precision was given.
    """
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    for option, setting in SETTINGS.items():
        default = os.environ.get(f"ACCELERATE_{option.upper()}", "no")
        spellings = f"--{option}", f"--{option.replace('_', '-')}"
        parser.add_argument(*spellings, dest=setting, default=None if default == "no" else default)
    given = vars(parser.parse_known_args(_launch_command())[0])
    if given["precision"] not in (None, "no", "bf16"):
        raise MwpError(
            f"accelerate's mixed precision is {given['precision']}: launch with --mixed_precision no or bf16"
        )
    return [f"{setting}={'float32' if value == 'no' else value}" for setting, value in given.items() if value]
