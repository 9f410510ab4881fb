"""The streaming wire formats of the model APIs that the agent clients speak.

Each format renders one turn, either a `Call` or (for None) the closing text, and lists the
parts of a request that the model did not write itself.
"""

import json
from dataclasses import dataclass

CLOSING_TEXT = "Done."


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict | str  # a string is the input of a free-form tool
    namespace: str | None = None


def _named_events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _plain_events(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


class AnthropicMessages:
    path = "/v1/messages"

    def render(self, call, turn):
        if call:
            block = {"type": "tool_use", "id": f"toolu_{turn}", "name": call.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": CLOSING_TEXT}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": "mock"}
        stop = {"stop_reason": "tool_use" if call else "end_turn"}
        return _named_events(
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        )

    def shown(self, body):
        return [item["content"] for item in body["messages"] if item["role"] != "assistant"]


class OpenAiResponses:
    path = "/v1/responses"

    def render(self, call, turn):
        if call is None:
            content = [{"type": "output_text", "text": CLOSING_TEXT}]
            item = {"type": "message", "role": "assistant", "id": f"msg_{turn}", "content": content}
        else:
            item = {"call_id": f"call_{turn}", "name": call.name}
            if isinstance(call.arguments, str):
                item |= {"type": "custom_tool_call", "input": call.arguments}
            else:
                item |= {"type": "function_call", "arguments": json.dumps(call.arguments)}
            if call.namespace:
                item["namespace"] = call.namespace
        response = {"id": f"resp_{turn}"}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return _named_events(
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        )

    def shown(self, body):
        items = [item for item in body["input"] if item.get("role") != "assistant"]
        return [item.get("output") or item.get("content") for item in items]


class GeminiContents:
    path = ":streamGenerateContent"

    def render(self, call, turn):
        part = {"text": CLOSING_TEXT}
        if call:
            part = {"functionCall": {"name": call.name, "args": call.arguments}}
        content = {"role": "model", "parts": [part]}
        return _plain_events(
            {
                "candidates": [{"index": 0, "finishReason": "STOP", "content": content}],
                "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2},
            }
        )

    def shown(self, body):
        return [item["parts"] for item in body["contents"] if item["role"] != "model"]


class ChatCompletions:
    path = "/v1/chat/completions"

    def render(self, call, turn):
        delta = {"role": "assistant", "content": CLOSING_TEXT}
        if call:
            function = {"name": call.name, "arguments": json.dumps(call.arguments)}
            tool_call = {"index": 0, "id": f"call_{turn}", "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [tool_call]}
        chunk = {"id": f"chat_{turn}", "object": "chat.completion.chunk", "model": "mock"}
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
        events = _plain_events(
            {**chunk, "choices": [{"index": 0, "delta": delta}]}, {**chunk, "choices": [end]}
        )
        return f"{events}data: [DONE]\n\n"

    def shown(self, body):
        return [item["content"] for item in body["messages"] if item["role"] != "assistant"]
