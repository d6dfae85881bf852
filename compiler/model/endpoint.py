"""A model behind an OpenAI-compatible endpoint. There is no default one: a spec may be private."""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from specharness.compiler.model.speaker import MAX_REPLY, Reply
from specharness.ledger.errors import InputError

RETRIES = 2
"""Of a time-out, a rate limit or a server's fault. The client waits as long as the server asks."""


class Endpoint:
    def __init__(self, model: str, url: str, timeout: float) -> None:
        self._model, self._timeout = model, timeout
        self._url = url or os.environ.get("OPENAI_BASE_URL", "")
        self._key = os.environ.get("OPENAI_API_KEY", "")
        self._sampling: dict[str, Any] = {"temperature": 0, "max_tokens": 4096}
        self._shown = _without_secrets(self._url)

    def settings(self) -> dict[str, Any]:
        return {"name": self._model, "url": self._shown, "settings": self._sampling}

    def ask(self, prompt: str, schema: Mapping[str, Any]) -> Reply:
        try:
            import openai
        except ImportError as error:
            raise InputError(
                "--model needs openai, the extra 'model': run `pip install '.[model]'` in a clone "
                "of SpecHarness, or `pip install openai`"
            ) from error
        try:
            try:
                return self._ask(prompt, schema)
            except (openai.BadRequestError, openai.UnprocessableEntityError):
                if not self._sampling:
                    raise
                self._sampling = {}  # Some models take no sampling settings, or no reply format.
                return self._ask(prompt, schema)
        except openai.APITimeoutError as error:
            problem = f"gave no answer in {self._timeout:g} s; raise --model-timeout"
            raise self._failure(problem) from error
        except openai.APIConnectionError as error:
            raise self._failure("cannot be reached") from error
        except openai.RateLimitError as error:
            raise self._failure(f"is still rate-limited after {RETRIES} retries") from error
        except openai.AuthenticationError as error:
            raise self._failure("refused the key; set OPENAI_API_KEY") from error
        except openai.OpenAIError as error:
            body = str(getattr(error, "body", None) or "")
            said = str(error) if body in str(error) else f"{error} {body}"
            said = said.replace(self._key, "$OPENAI_API_KEY") if self._key else said
            raise self._failure(f"refused the request: {said[:300]}") from error

    def _ask(self, prompt: str, schema: Mapping[str, Any]) -> Reply:
        from openai import OpenAI

        form = {"type": "json_schema", "json_schema": {"name": "drafts", "schema": schema}}
        options = {**self._sampling, "response_format": form} if self._sampling else {}
        with OpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            timeout=self._timeout,
            max_retries=RETRIES,
        ) as client:
            try:
                choice = client.chat.completions.create(
                    model=self._model, messages=[{"role": "user", "content": prompt}], **options
                ).choices[0]
                text = str(choice.message.content or "")
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                raise self._failure("did not answer as an OpenAI-compatible endpoint") from error
        return Reply(text[:MAX_REPLY], choice.finish_reason == "length" or len(text) > MAX_REPLY)

    def _failure(self, problem: str) -> InputError:
        return InputError(f"the model '{self._model}' at {self._shown} {problem}")


def _without_secrets(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    except ValueError:
        pass
    raise InputError(
        "--model needs its endpoint as an http or https URL, such as http://localhost:8080/v1: "
        "give --model-url, or set OPENAI_BASE_URL"
    )
