"""Connects as the computer's other programs do, through its proxy and with its certificates, and words each failure."""

import re
import ssl
from http import HTTPStatus
from typing import Any

import requests
import truststore
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy

from engine.runtime.mirror import without_login

_TRANSIENT = {408, 425, 429, 500, 502, 503, 504}


class Failure(Exception):
    """One request failed. A transient failure is worth another try, though no sooner than `wait_s`."""

    def __init__(self, cause: str, transient: bool = False, status: int | None = None, wait_s: int = 0) -> None:
        super().__init__(cause)
        self.transient = transient
        self.status = status
        self.wait_s = wait_s


class _SystemTrust(HTTPAdapter):
    """Adds the system's certificates for this session only. `inject_into_ssl` would give them to a cluster too."""

    def __init__(self) -> None:
        super().__init__()
        self._context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        """`verify` is the file that `REQUESTS_CA_BUNDLE` names, if any, and then that file alone is trusted."""
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {**pool, "ssl_context": self._context} if verify is True else pool


def new_session(token: str = "") -> requests.Session:
    """`requests` drops the token when it is redirected to another host."""
    session = requests.Session()
    session.mount("https://", _SystemTrust())
    session.headers["Accept-Encoding"] = "identity"  # a range counts the bytes that are sent
    if token:
        session.headers["Authorization"] = f"Bearer {token}"
    return session


def refusal(response: requests.Response) -> Failure:
    status, wait = response.status_code, response.headers.get("Retry-After", "")
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return _proxy_failure(response.url, status)
    proxy = _proxy_for(response.url)
    cause = f"the server{f', or the proxy {proxy},' if proxy else ''} answered {status} {response.reason}."
    return Failure(cause, status in _TRANSIENT, status, int(wait) if wait.isdecimal() else 0)


def failure(url: str, error: requests.RequestException) -> Failure:
    url = getattr(error.request, "url", None) or url  # a redirect leads to a host that must be allowed too
    host = without_login(url).split("/")[2]
    if isinstance(error, requests.exceptions.ProxyError):
        status = re.search(r"Tunnel connection failed: (\d{3})", str(error))  # http.client gives it in no other way
        return _proxy_failure(url, int(status[1]) if status else None)
    if isinstance(error, requests.exceptions.SSLError) and "SSLCertVerificationError" in repr(error):
        return Failure(
            f"this computer does not trust the certificate that {host} showed. Check the computer's clock. If your "
            "network has its own certificate authority, add it to the system's certificates, or name its file in "
            "REQUESTS_CA_BUNDLE."
        )
    proxy = _proxy_for(url)
    if isinstance(error, ValueError):  # requests' errors for an address that it cannot use
        return Failure(f"{f'the address of the proxy {proxy}' if proxy else 'its address'} cannot be used.")
    way = f" through the proxy {proxy}" if proxy else ""
    advice = "Check the network" if proxy else "Check the network, name its proxy in HTTPS_PROXY if it has one,"
    return Failure(
        f"{host} could not be reached{way}, or the connection was lost. {advice} and try again; the download goes on "
        "from where it stopped.",
        transient=True,
    )


def _proxy_failure(url: str, status: int | None) -> Failure:
    proxy, host = f"the proxy {_proxy_for(url)}", without_login(url).split("/")[2]
    if status is None:
        return Failure(f"{proxy} could not be reached. Check HTTPS_PROXY, or the system's proxy settings.", True)
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return Failure(f"{proxy} wants a name and password. Set HTTPS_PROXY to http://NAME:PASSWORD@HOST:PORT.")
    advice = "Ask for that host to be allowed, or choose a mirror with “voxcase mirror”."
    return Failure(f"{proxy} answered {status} when asked for {host}. {advice}", status in _TRANSIENT)


def _proxy_for(url: str) -> str:
    return without_login(select_proxy(url, get_environ_proxies(url)) or "")
