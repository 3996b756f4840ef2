"""The `mwp` command's entry point.

It lives outside the package so that the package can tell that it runs as the command, and skip the import of
transformers, which takes seconds and which neither `--help` nor the fast path needs.
"""


def main() -> None:
    from modeling_mwp.cli.main import mwp

    mwp(prog_name="mwp")
