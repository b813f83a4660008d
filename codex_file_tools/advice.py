"""The standing advice, which Codex's model gets as a message of its own.

It names none of our tools, so it holds wherever they step aside, and the trial arm `advice` can give it alone.
"""

ADVICE = """\
Every line that you read is paid for, and a second turn costs as much as 200 lines. In ONE turn, get the definitions \
that you need, and only those: 200 lines are enough for most changes. NEVER read whole files, except instructions \
such as a skill. Of a changelog or test file, read only the 10 lines beside where you will add. Cut the output of \
tests and builds to its last 20 lines, with `set -o pipefail` so that a failure shows, and print only `.exit_code` \
and `.output`. In edits NEVER retype text that stays: use the least context that is unique. Do not re-read or diff \
after a successful edit."""
