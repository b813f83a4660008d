"""A/B trials through real `codex exec`."""

# A run's path is shown to the model, so it must not name us. `stats` leaves such runs out.
RUN_FOLDER_PREFIX = "ab-run-"
SCRIPTED_LABEL = "SCRIPTED: no real model took part. This shows the plumbing, and is no evidence of adoption or cost."
