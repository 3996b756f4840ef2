"""The page behind `mwp demo` and the Space. Only `page` and `serving` need gradio; the rest makes plain HTML."""
