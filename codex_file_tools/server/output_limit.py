"""How much of a reply Codex passes on to the model. It cuts the middle out of anything longer."""

from codex_file_tools.codex.layers import user_layer
from codex_file_tools.codex.origin import Origin
from codex_file_tools.codex.transcript import BYTES_PER_TOKEN, USUAL_OUTPUT_TOKENS, USUAL_SCRIPT_TOKENS, Transcript

_TOKENS_OUTSIDE_THE_CATALOG = 3_000
# Codex allows this much more than `tool_output_token_limit` says.
_ALLOWANCE = 1.2


def output_limit(origin: Origin, transcript: Transcript | None) -> int:
    """In bytes. For a script it covers all that the script prints."""
    tokens = _kept_tokens(origin, transcript)
    script_tokens = transcript.calls.get(origin.item, USUAL_SCRIPT_TOKENS) if transcript else USUAL_SCRIPT_TOKENS
    if script_tokens is not None:
        tokens = min(tokens, script_tokens)
    return tokens * BYTES_PER_TOKEN


def _kept_tokens(origin: Origin, transcript: Transcript | None) -> int:
    """Each output in the transcript states the limit. Before the first one, it has to be inferred."""
    if transcript and transcript.output_tokens:
        return transcript.output_tokens
    configured = user_layer(origin.home()).table.get("tool_output_token_limit")
    if isinstance(configured, int) and configured > 0:
        return int(configured * _ALLOWANCE)
    if transcript and transcript.turn and not transcript.turn.model_is_in_catalog:
        return _TOKENS_OUTSIDE_THE_CATALOG
    return USUAL_OUTPUT_TOKENS
