"""Receive rfselect's callbacks, and print each job's ending once.

RFSELECT_WEBHOOK_SECRET=whsec_... python receive_callbacks.py PORT
"""

import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from standardwebhooks.webhooks import Webhook, WebhookVerificationError

MAX_BYTES = 100_000

webhook = Webhook(os.environ["RFSELECT_WEBHOOK_SECRET"])
handled: set[str] = set()  # a real receiver keeps these in its database


class Receiver(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self) -> None:
        try:
            body = self.rfile.read(max(0, min(int(self.headers.get("Content-Length", 0)), MAX_BYTES)))
            message = webhook.verify(body, dict(self.headers))
        except (WebhookVerificationError, ValueError):
            self.send_error(401)
            return
        # A callback may arrive more than once, always under the same id.
        if self.headers["webhook-id"] not in handled:
            job = message["data"]
            print(job["reference"], job["id"], job["status"], flush=True)
            handled.add(self.headers["webhook-id"])
        self.send_response(204)
        self.end_headers()


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(sys.argv[1])), Receiver)
    print("Listening", file=sys.stderr, flush=True)
    server.serve_forever()
