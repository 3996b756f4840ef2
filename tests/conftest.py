import os
import tempfile

# Set before the Hugging Face libraries are imported: tests write to no cache of the user's.
_CACHE = tempfile.TemporaryDirectory()
os.environ["HF_HOME"] = _CACHE.name
os.environ.setdefault("OMP_NUM_THREADS", "1")  # tiny models; and a resumed run must add up in the same order
# No test can reach the real Hub, or has a user's token. Tests of the Hub use a stand-in: see isolated.py.
os.environ["HF_HUB_OFFLINE"] = "1"
for _name in ("HF_TOKEN", "HF_TOKEN_PATH", "HUGGING_FACE_HUB_TOKEN"):
    os.environ.pop(_name, None)
