"""A loopback HTTP server for one file, which misbehaves as a test tells it to."""

import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    """Each request takes the next of the server's `faults`, which are arguments of `answer`."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.path.endswith(".md5sums"):
            listing = self.server.listings.get(self.path)
            return self.answer(200 if listing else 404, listing or b"")
        self.server.ranges.append(self.headers["Range"])
        self.server.requests.append((self.path, self.headers["Authorization"]))
        with suppress(ConnectionError):
            self.answer(**(self.server.faults.pop(0) if self.server.faults else {}))

    def answer(
        self,
        status=200,
        body=None,
        headers=(),
        cut=None,
        ranges=True,
        chunked=False,
        stall=False,
        if_range=True,
    ):
        """A header that is None is left out."""
        content = self.server.content if body is None else body
        headers, start = {"Connection": "close", "ETag": f'"{zlib.crc32(content)}"', **dict(headers)}, 0
        asked = re.fullmatch(r"bytes=(\d+)-", self.headers["Range"] or "")
        if if_range and self.headers["If-Range"] not in (None, headers["ETag"], headers.get("Last-Modified")):
            asked = None
        if asked and ranges and status == 200:
            start = int(asked[1])
            status, span = (206, f"{start}-{len(content) - 1}") if start < len(content) else (416, "*")
            headers["Content-Range"] = f"bytes {span}/{len(content)}"
        content = content[start:]
        if chunked:
            headers["Transfer-Encoding"] = "chunked"
            content = b"%x\r\n%b\r\n0\r\n\r\n" % (len(content), content)
        else:
            headers.setdefault("Content-Length", str(len(content)))
        self.send_response(status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[:cut])
        if stall:
            self.rfile.read()  # until the client gives up

    def log_message(self, *_):
        pass


@contextmanager
def serving(content):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.faults, server.ranges, server.listings = content, [], [], {}
        server.requests = []
        server.url = f"http://127.0.0.1:{server.server_port}/graph.txt"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
