"""Who may ask the console for what. It shows faces, so: this computer, its own page, and the token."""

import os
import secrets
from functools import cache

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

LOOPBACK = "127.0.0.1"
OWN_NAMES = (LOOPBACK, "localhost", "[::1]")  # on any port, so that an SSH tunnel may choose its own
TOKEN_VARIABLE = "NICO_GAZE_TOKEN"
PAGE_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": PAGE_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@cache
def _own_token() -> str:
    """One for a process, so that a node that is configured anew keeps its pages."""
    return secrets.token_hex(24)


def token() -> str:
    return os.environ.get(TOKEN_VARIABLE) or _own_token()


def _is_own(request: web.Request) -> bool:
    host = request.headers.get("Host", "").lower()
    name, _, port = host.rpartition(":")
    is_own_host = host in OWN_NAMES or (name in OWN_NAMES and port.isdigit())
    return is_own_host and request.headers.get("Origin", f"http://{host}") == f"http://{host}"


def _given_token(request: web.Request) -> str:
    """A report has it in its path, so that its links carry it too."""
    from_header = request.headers.get("Authorization", "").removeprefix("token ")
    return request.match_info.get("token") or request.query.get("token") or from_header


def guard(secret: str, public: Handler) -> Middleware:
    """`public` serves the bare page, which needs no token."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not _is_own(request):
            raise web.HTTPForbidden(text="The console answers only its own page, on this computer.")
        has_token = secrets.compare_digest(_given_token(request).encode(errors="replace"), secret.encode())
        if not (has_token or request.match_info.handler == public):
            raise web.HTTPForbidden(text="Open the address that the console printed, with its token.")
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
