"""The demo as a Gradio Space. On your own computer, run `mwp demo`.

Put this file in a Space whose README sets `sdk: gradio`, `sdk_version: 6.34.0` and `python_version: "3.11"`. The
project is not on PyPI, so the Space's requirements.txt names its git repository, or the address of a wheel:

    mwp-deepsets[demo] @ git+https://HOST/ORG/mwp-deepsets.git

The variables MWP_MODEL (`small`, a Hub id or a folder) and MWP_REVISION choose the model. Default: the bundled ones.
"""

import os

from modeling_mwp.loading import load_solver
from modeling_mwp.serving.demo.launching import launch, wait
from modeling_mwp.serving.demo.page import build_page

demo = build_page(load_solver(os.environ.get("MWP_MODEL") or None, os.environ.get("MWP_REVISION") or None))

if __name__ == "__main__":
    print(f"The demo is at {launch(demo)}", flush=True)
    wait(demo)
