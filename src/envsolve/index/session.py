"""A requests session whose connections share one TLS context: each new one costs 20 ms of CPU."""

import os
import ssl
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from envsolve.errors import InputError


class _SharedContext(HTTPAdapter):
    def __init__(self, context: ssl.SSLContext, connections: int) -> None:
        self._context = context
        super().__init__(pool_maxsize=2 * connections)

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, _ = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {"ssl_context": self._context, "cert_reqs": "CERT_REQUIRED"}

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The shared context already holds the certificates, and checks them."""


def make_session(certificates: str | None, connections: int) -> requests.Session:
    bundle = certificates or DEFAULT_CA_BUNDLE_PATH
    try:
        if os.path.isdir(bundle):
            context = ssl.create_default_context(capath=bundle)
        else:
            context = ssl.create_default_context(cafile=bundle)
    except OSError as error:
        raise InputError(f"Can't load the certificates in {bundle}: {error.strerror}.") from None
    session = requests.Session()
    session.trust_env = False
    session.headers["User-Agent"] = "envsolve"
    session.mount("https://", _SharedContext(context, connections))
    session.mount("http://", HTTPAdapter(pool_maxsize=2 * connections))
    return session
