"""An agent that connects through OAuth, one request at a time."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlsplit

VERIFIER = "v" * 50


def query_of(response):
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


class Agent:
    """Its own requests carry no account. It is sent back to an address on the desk itself."""

    def __init__(self, desk, name="助手"):
        self.desk, self.http, self.back = desk, desk.with_token(None).http, f"{desk.url}/health"
        registration = {
            "client_name": name,
            "redirect_uris": [self.back],
            "token_endpoint_auth_method": "none",
        }
        self.id = self.http.post("/register", json=registration).raise_for_status().json()["client_id"]

    def authorize(self, path="/mcp", **changes):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
        asked = {"client_id": self.id, "redirect_uri": self.back, "response_type": "code", "state": "s"}
        asked |= {
            "code_challenge": challenge,
            "code_challenge_method": "S256",
            "resource": self.desk.url + path,
        }
        return self.http.get("/authorize", params=asked | changes)

    def ask(self, path="/mcp"):
        return query_of(self.authorize(path))["asking"]

    def code(self, user, path="/mcp"):
        return query_of(user.http.post("/consent", data={"asking": self.ask(path), "allow": "yes"}))["code"]

    def trade(self, code, **changes):
        sent = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
        return self.http.post(
            "/token", data=sent | {"client_id": self.id, "redirect_uri": self.back} | changes
        )

    def refresh(self, tokens):
        sent = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"], "client_id": self.id}
        return self.http.post("/token", data=sent)


def connect(user, path="/mcp", name="助手"):
    """An access token for the user."""
    agent = Agent(user, name)
    return agent.trade(agent.code(user, path)).json()["access_token"]
