"""The page behind `mwp demo` and the Space. Only `page` and `launching` need gradio; the rest makes plain HTML."""
