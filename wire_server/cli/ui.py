"""`wire ui`."""

import secrets
import threading
from typing import Annotated

from typer import Option

from wire_server.cli.common import Location, open_container, say
from wire_server.cli.serve import leave, token, warm_up


def ui(
    port: Annotated[int, Option(min=0, max=65535, help="The port; 0 takes any free one.")] = 8765,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    container: Location = "default",
) -> None:
    """Open a local page to settle conflicts, review findings, search, and read and mark sources."""
    import webbrowser

    from ingest.api.store import all_keys
    from wire_server.serve.transports.guard import Policy
    from wire_server.serve.transports.http import build_app, listen, serve_http
    from wire_server.serve.transports.service import Service
    from wire_server.serve.ui import locked_page, page_routes

    opened = open_container(container, wait_for_download=False)
    policy = Policy(token=token(), pass_for_page=secrets.token_urlsafe(24), locked_page=locked_page())
    listener, address = listen(policy.host, port)
    address += f"/?pass={policy.pass_for_page}" if policy.token or all_keys(opened.store) else "/"
    service = Service(opened)
    say(f"Open {address} (Ctrl-C stops it)")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    serve_http(build_app(service, policy, page_routes(service)), listener, lambda: warm_up(opened, fix_list=True))
    leave()
