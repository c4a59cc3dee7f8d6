"""Pages that are only a picture, read by tesseract where it is installed."""

import os
import re
import shutil
import subprocess
from typing import Any

OCR_PIXELS = 3300  # on the longer side: 300 dots an inch on a letter page


def recognised(page: Any) -> tuple[str, str]:
    """The text, and what went wrong."""
    if not (tesseract := shutil.which("tesseract")) or not any(True for _ in page.get_objects(max_depth=1)):
        return "", ""
    pixels = page.render(scale=OCR_PIXELS / max(*page.get_size(), 1), grayscale=True).to_numpy()
    height, width = pixels.shape[:2]
    image = f"P5 {width} {height} 255\n".encode() + pixels.reshape(height, width, -1)[:, :, 0].tobytes()
    languages = ["-l", os.environ["WIRE_OCR_LANGUAGES"]] if os.environ.get("WIRE_OCR_LANGUAGES") else []
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        [tesseract, "stdin", "stdout", *languages], input=image, capture_output=True, env=environment, check=False
    )
    complaints = str(done.stderr, errors="replace").strip()
    if missing := re.findall(r"Failed loading language '([^']*)'", complaints):
        failure = f"tesseract lacks the language {', '.join(missing)}; install it, or set WIRE_OCR_LANGUAGES"
    else:
        failure = f"tesseract failed ({complaints[-200:] or done.returncode})" if done.returncode else ""
    return str(done.stdout, errors="replace"), failure
