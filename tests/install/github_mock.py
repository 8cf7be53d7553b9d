"""The comments of pull request 7 of o/r, as GitHub's API serves them, on loopback."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.token = "a token"
        self.comments = []

    def add(self, author, body):
        self.comments.append(
            {"id": len(self.comments) + 1, "user": {"login": author}, "body": body}
        )

    def answer(self, method, path, sent):
        path, _, query = path.removeprefix("/repos/o/r/issues/").partition("?")
        if (method, path) == ("GET", "7/comments"):
            size, page = (int(parse_qs(query)[name][0]) for name in ("per_page", "page"))
            return 200, self.comments[(page - 1) * size : page * size]
        if (method, path) == ("POST", "7/comments"):
            self.add("github-actions[bot]", sent["body"])
            return 201, {}
        if method == "PATCH" and (number := re.fullmatch(r"comments/(\d+)", path)):
            self.comments[int(number[1]) - 1].update(sent)
            return 200, {}
        return 404, {}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        status, answer = 403, {}
        if self.headers["Authorization"] == f"Bearer {self.server.token}":
            status, answer = self.server.answer(self.command, self.path, sent)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PATCH = respond
