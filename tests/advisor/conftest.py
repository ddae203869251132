import json

import pytest

from support.server import Response, serve

KEY = "model-key-0123456789"


class Model:
    """Speaks both protocols. Each reply is a value, or a function of the numbered lines that it is shown."""

    def __init__(self):
        self.replies = []

    def answer(self, request):
        reply = self.replies.pop(0) if self.replies else {"needs": [], "order": [], "vetoes": []}
        reply = reply(request.json["messages"][-1]["content"].split("\n")) if callable(reply) else reply
        if isinstance(reply, Response):
            return reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        if request.path == "/v1/messages":
            content = [{"type": "thinking", "thinking": "{"}, {"type": "text", "text": text}]
            usage = {"input_tokens": 700, "cache_read_input_tokens": 200, "output_tokens": 20}
            return Response(body={"content": content, "stop_reason": "end_turn", "usage": usage})
        assert request.path == "/v1/chat/completions"
        choice = {"message": {"content": text}, "finish_reason": "stop"}
        return Response(body={"choices": [choice], "usage": {"prompt_tokens": 900, "completion_tokens": 20}})

    def settings(self, protocol="openai", **more):
        advisor = {"protocol": protocol, "url": self.url, "model": "small", "secret": "MODEL_PASS"} | more
        return {".github/skillgap.yml": json.dumps({"advisor": advisor, "npx": False, "skills_sh": False})}

    @staticmethod
    def number(lines, words):
        (found,) = (index for index, line in enumerate(lines, 1) if words in line)
        assert lines[found - 1].startswith(f"{found}. ")
        return found

    def names(self, words, query):
        return lambda lines: {"needs": [{"line": self.number(lines, words), "query": query}]}

    def vetoes(self, words):
        return lambda lines: {"order": [], "vetoes": [{"answer": self.number(lines, words), "reason": "Off the mark."}]}

    def prefers(self, words):
        return lambda lines: {"order": [self.number(lines, words)], "vetoes": []}


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("MODEL_PASS", KEY)
    made = Model()
    with serve(made.answer) as server:
        made.url, made.requests, made.key = server.url, server.requests, KEY
        yield made
