"""Trials on Harbor, which runs Codex on whole benchmarks in containers. docs/trials.md is the manual.

`job` writes a job and `reader` reads a finished one. Only `agent` imports Harbor, and only Harbor imports `agent`.
"""

# Harbor finds our agent by this name, and we know our jobs by it.
AGENT = "codex_file_tools.lab.harbor.agent:ArmAgent"
# Within the folder that `write_job` fills: the file for `harbor run`, and where Harbor puts the results.
JOB_FILE = "job.json"
RESULTS = "results"
# Where the agent puts the job's `bundle` folder in each container.
BUNDLE_IN_CONTAINER = "/installed-agent/codex-file-tools"
