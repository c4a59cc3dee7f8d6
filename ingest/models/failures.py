"""Why a model could not be had, and what to do about it."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2
from huggingface_hub import constants
from huggingface_hub.errors import FileMetadataError, OfflineModeIsEnabled

from ingest.models.download import BrokenDownloadError
from ingest.runtime.errors import WireError, first_line

ELSEWHERE = "run `wire models` on another machine, and copy its model folder to {}"
BROKE_OFF = (BrokenDownloadError, httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.ReadTimeout)


def explain(error: BaseException, cache: Path) -> str:
    """The hub's library wraps what went wrong, often twice."""
    causes, hub = list(_chain(error)), urlsplit(constants.ENDPOINT)
    text, elsewhere = " ".join(map(str, causes)).lower(), ELSEWHERE.format(cache)
    status = next((one.response.status_code for one in causes if isinstance(one, httpx2.HTTPStatusError)), None)
    proxy = None if proxy_bypass(hub.netloc) else getproxies().get(hub.scheme) or getproxies().get("all")

    def among(*kinds: type[BaseException]) -> str:
        return next((first_line(one).rstrip(".") for one in causes if isinstance(one, kinds)), "")

    if "no space left" in text or "not enough space" in text or "quota exceeded" in text:
        return f"there is no space left on the disk that holds {cache}. Free some, or set WIRE_MODEL_CACHE."
    if among(OfflineModeIsEnabled) or (constants.HF_HUB_OFFLINE and not isinstance(error, WireError)):
        return f"it has not been downloaded, and HF_HUB_OFFLINE is set. Unset that, or {elsewhere}."
    if "certificate_verify_failed" in text:
        return (
            f"the certificate of {hub.netloc} is not trusted, as when a proxy or a virus scanner inspects the traffic. "
            "Ask whoever runs it for its certificate, and name that file in SSL_CERT_FILE."
        )
    if proxy and proxy.startswith("socks") and among(ImportError):
        return f"a SOCKS proxy needs the package socksio. Add it, name an HTTP proxy in HTTPS_PROXY, or {elsewhere}."
    unreachable = among(httpx2.ProxyError, httpx2.ConnectError, httpx2.ConnectTimeout)
    if proxy and (unreachable or status in (407, 502)):
        address = proxy.rpartition("@")[2].rpartition("://")[2].rstrip("/")  # without its password
        return (
            f"the proxy {address} gave no way to {hub.netloc} ({unreachable or f'status {status}'}). Check "
            f"{hub.scheme.upper()}_PROXY, with its user and password, or {elsewhere}."
        )
    if unreachable:
        return (
            f"{hub.netloc} cannot be reached ({unreachable}). Go online, or set HTTPS_PROXY if your network needs a "
            f"proxy, or {elsewhere}."
        )
    if (cause := among(*BROKE_OFF)) or "consistency check failed" in text:
        return (
            f"its download was broken ({cause or 'it has the wrong size'}), and has been thrown away. "
            "Run `wire models` to try again, on a steadier network if you can."
        )
    if among(FileMetadataError):
        return f"something else answers for {hub.netloc}, such as a network's sign-in page. Sign in, or {elsewhere}."
    if status:
        return f"{hub.netloc} refused it with status {status}. Check its name, and that your network allows that host."
    if isinstance(error, PermissionError):
        return f"{first_line(error)}. Make {cache} writable for this user, or set WIRE_MODEL_CACHE."
    advice = "" if isinstance(error, WireError) else " Check its name, or give --model a sentence-transformers folder."
    return f"{first_line(error).rstrip('.')}.{advice}"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
