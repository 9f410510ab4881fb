"""An OpenAI-style embedding endpoint on loopback, so GitNexus embeds without a model."""

import json
import math
import re
import zlib

from tests.support.loopback import LoopbackServer

DIMENSIONS = 384


def embed(text):
    """A hashed bag of words: texts that share words lie close together."""
    vector = [0.0] * DIMENSIONS
    for word in re.findall(r"[a-z0-9]+", text.lower()) or [""]:
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


class EmbeddingEndpoint(LoopbackServer):
    """`requests` holds each request body. While `failing` is set, every answer is a 500."""

    def __init__(self):
        self.requests = []
        self.failing = False

    @property
    def url(self):
        return f"{self.origin}/v1"

    @property
    def env(self):
        return {"GITNEXUS_EMBEDDING_URL": self.url, "GITNEXUS_EMBEDDING_MODEL": "mock"}

    def answer(self, path, body):
        if path != "/v1/embeddings":
            return 404, "text/plain", f"no such path: {path}"
        self.requests.append(body)
        if self.failing:
            return 500, "text/plain", "the endpoint is switched to failing"
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        data = [{"index": index, "embedding": embed(text)} for index, text in enumerate(texts)]
        return 200, "application/json", json.dumps({"data": data})
