"""A loopback index of any number of small projects, for measuring growth. It prints its address.

Project pN has three releases. Each needs one project with a lower number, and one of ten that many share.
With --plain it is as a folder behind a web server: HTML pages, no dates, no metadata files and no ranges.
"""

import hashlib
import io
import json
import re
import sys
import zipfile
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

VERSIONS = ("1.0", "2.0", "99.0")
IS_PLAIN = "--plain" in sys.argv


def metadata(name: str, version: str) -> bytes:
    number = int(name[1:]) if re.fullmatch(r"p\d+", name) else 0
    needs = [f"p{number // 2}>=1.0", f"p{number % 10}<99"] if number >= 10 else []
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    return "\n".join([*lines, *(f"Requires-Dist: {each}" for each in needs), ""]).encode()


@cache
def wheel(name: str, version: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo(f"{name}/__init__.py"), "def __getattr__(name): ...\n")
        archive.writestr(zipfile.ZipInfo(f"{name}-{version}.dist-info/METADATA"), metadata(name, version))
    return packed.getvalue()


def page(name: str) -> bytes:
    files = [
        {
            "filename": f"{name}-{version}-py3-none-any.whl",
            "url": f"/files/{name}-{version}-py3-none-any.whl",
            "hashes": {"sha256": hashlib.sha256(wheel(name, version)).hexdigest()},
            "core-metadata": {"sha256": hashlib.sha256(metadata(name, version)).hexdigest()},
            "size": len(wheel(name, version)),
            "upload-time": f"2023-0{month}-01T00:00:00Z",
        }
        for month, version in enumerate(VERSIONS, 1)
    ]
    if IS_PLAIN:
        links = (
            f'<a href="{one["url"]}#sha256={one["hashes"]["sha256"]}">{one["filename"]}</a>' for one in files
        )
        return "\n".join(["<!DOCTYPE html>", *links]).encode()
    return json.dumps({"files": files}).encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments: object) -> None:
        pass

    def do_GET(self) -> None:
        folder, _, name = self.path.strip("/").partition("/")
        if folder == "simple":
            body = page(name.replace("-", "_"))
        elif IS_PLAIN and name.endswith(".metadata"):
            self.send_response(404)
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        else:
            body = (metadata if name.endswith(".metadata") else wheel)(*name.split("-")[:2])
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if IS_PLAIN else "application/vnd.pypi.simple.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client may hang up
            super().handle_error(request, client_address)


if __name__ == "__main__":
    server = Server(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}/simple", flush=True)
    server.serve_forever()
