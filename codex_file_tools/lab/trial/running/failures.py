"""Telling a run that the check can judge from an attempt that failed for reasons outside the model."""

import re

from codex_file_tools.harness.binary import Finished
from codex_file_tools.wording import clip

REMEDIES = {
    "login": "Run `codex login`, or check your provider's key. A login in the system's keyring does not reach an arm "
    'that adds or removes our advice: put cli_auth_credentials_store = "file" in config.toml, and log in again',
    "model": "Your account or provider does not offer this model. Start a trial with another --model",
    "plan": "Your ChatGPT plan does not include Codex. Change the plan, or log in with an API key",
    "spend-cap": "Waiting will not help: raise the spend cap or quota of your account, or add credits",
    "usage-limit": "Your plan's allowance is used up. Resume when it has reset",
    "rate-limit": "Wait for the limit to reset, or lower --jobs",
    "setup": "See that the task's `setup` works; it may need the network",
    "start-up": "See that `codex exec` and `codex-file-tools doctor` work, and that --timeout leaves time to start",
    "provider": "The model's service failed; try again later",
}
# `codex exec` reports a failure only in words. The first kind that matches wins, so the specific ones come first:
# a spend cap arrives with status 429, and the message for it may name an API key.
_SIGNS = {
    "model": r"model is not supported|model_not_found|model not found|(unsupported|unknown|invalid) model"
    r"|model \S+ does not exist|(not|n't) have access to (the )?model",
    "plan": r"with your ChatGPT plan|usage.not.included",
    "spend-cap": r"spend.(cap|limit)|out of credits|quota|billing|status:? 402",
    "usage-limit": r"usage.limit",
    "rate-limit": r"status:? 429|rate.?limit",
    "login": r"status:? 40[13]|unauthori[sz]ed|\blog ?in\b|\blogged\b|sign in|api.?key|refresh token"
    r"|environment variable",
}
_LONGEST_COMPLAINT = 600


def trouble(done: Finished, has_answered: bool) -> str:
    """`timeout`, a key of REMEDIES, or nothing if the run is for the check to judge."""
    event_types = [event.get("type") for event in done.events()]
    last_event = event_types[-1] if event_types else None
    said = complaint(done)
    # A model that fills its context window has failed by itself.
    if has_answered and (done.status == 0 or "context window" in said):
        return ""
    # A run that ends on an error spent its last seconds retrying a service that was down.
    if has_answered and done.status is None and last_event != "error":
        return "timeout"
    for kind, sign in _SIGNS.items():
        if re.search(sign, said, re.IGNORECASE):
            return kind
    return "provider" if has_answered or last_event == "turn.failed" else "start-up"


def complaint(done: Finished) -> str:
    """Why Codex ended, on one line."""
    errors = [event.get("error") or event for event in done.events() if event.get("type") in ("error", "turn.failed")]
    if errors:
        said = str(errors[-1].get("message"))
    elif done.status is None:
        said = "The time limit was reached."
    elif done.status == 0:
        said = "Codex left no transcript with token counts."
    else:
        said = done.errors[-_LONGEST_COMPLAINT:]
    return clip(" ".join(said.split()), _LONGEST_COMPLAINT)
