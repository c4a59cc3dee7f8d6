"""A model hub on loopback, which serves the real files of one model and can misbehave."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ingest.models.cache import SENTENCE_MODEL
from ingest.models.download import download
from ingest.models.stock import STOCK

REVISION = STOCK[SENTENCE_MODEL.name].revision


@contextmanager
def serving(handler):
    """Yields the address."""
    quiet = type("Quiet", (handler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), quiet) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def hub(send_weights=None, status=200):
    """`send_weights` is given the function that writes, and the bytes."""
    folder = download(SENTENCE_MODEL)[0]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.file = folder / self.path.rpartition("/")[2]
            self.send_response(status if self.file.exists() else 404)
            self.send_header("Content-Length", self.file.stat().st_size if status == 200 and self.file.exists() else 0)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", f'"{self.file.stem}"')
            self.end_headers()

        do_CONNECT = do_HEAD

        def do_GET(self):
            self.do_HEAD()
            if status == 200 and send_weights and self.file.suffix == ".safetensors":
                send_weights(self.wfile.write, self.file.read_bytes())
            elif status == 200 and self.file.exists():
                self.wfile.write(self.file.read_bytes())

    return serving(Hub)


def empty_caches(folder, address):
    """Settings with which no model is at hand, and only the hub at this address is asked."""
    caches = {"WIRE_MODEL_CACHE": folder / "models", "HF_HOME": folder / "hub", "HF_HUB_CACHE": folder / "hub"}
    return {
        **caches,
        "HF_ENDPOINT": address,
        "HF_HUB_OFFLINE": 0,
        "HF_HUB_DISABLE_TELEMETRY": 1,
        "no_proxy": "127.0.0.1",
    }


def without_torch(folder):
    """Settings under which Python finds none of what the light installation leaves out."""
    (folder / "light").mkdir()
    absent = ["torch", "sentence_transformers", "transformers", "boto3"]
    (folder / "light" / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({absent}))")
    return {"PYTHONPATH": folder / "light"}
