"""Starting the page's server. Every font, style and script comes from that server."""

import signal
import time
from contextlib import suppress
from pathlib import Path

import gradio as gr

STYLE = Path(__file__).with_name("style.css")
MAX_UPLOAD = "20mb"


def _theme() -> gr.themes.Base:
    return gr.themes.Base(
        primary_hue="indigo",
        neutral_hue="slate",
        radius_size="lg",
        # Weight 700 stands in for 600, whose file in gradio lacks the Latin letters.
        font=[gr.themes.LocalFont("IBM Plex Sans", weights=(400, 700)), "system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    ).set(
        body_background_fill="*neutral_50",
        body_text_color_subdued="*neutral_500",
        body_text_color_subdued_dark="*neutral_400",
        block_background_fill_dark="*neutral_900",
        button_primary_background_fill="*primary_600",
        button_primary_background_fill_hover="*primary_500",
        input_background_fill_dark="*neutral_800",
        input_text_size="*text_lg",
    )


def launch(page: gr.Blocks, host: str | None = None, port: int | None = None) -> str:
    """Serves the page from a thread, and returns its address. Without `host` and `port`, a Space's own apply."""
    _, address, _ = page.launch(
        server_name=host,
        server_port=port,
        share=False,
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
        run_history=False,
        footer_links=[],
        max_file_size=MAX_UPLOAD,
        theme=_theme(),
        css_paths=STYLE,
        quiet=True,
        prevent_thread_lock=True,
    )
    return address


def wait(page: gr.Blocks) -> None:
    """Until Ctrl+C or SIGTERM; then stops the server in good order, which deletes the uploads and their answers."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(1)
    page.close(verbose=False)
