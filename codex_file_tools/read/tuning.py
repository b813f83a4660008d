"""Every number that decides how much a read shows, and how much work it may do.

One more model request costs about as much as 200 lines. So a reply should be enough to edit from, and
otherwise as short as it can be. The sizes of pages are the user's to set, and are in settings/.
"""

# A search shows so many matching lines, unless `limit` says otherwise.
SHOWN_HITS = 50
# Of those, at most so many are from tests, prose and data, if source has a hit.
HITS_BESIDE_SOURCE = 10
# Beside the definition that a `find` text names come so many of its uses. If source has no more, each comes with its
# function, or with some lines on each side if that is longer.
USES = 6
WHOLE_CALLER_LINES = 30
USE_CONTEXT = 6
# A `find` text always gets so many definitions or other blocks. It gets more if they come to at most so many lines.
FEW_BLOCKS = 3
MANY_BLOCKS_LINES = 150
# With more hits than this it gets none, so that not every file has to be parsed.
BLOCK_HITS = 30
# A longer class or section is folded to its members.
WHOLE_CLASS_LINES = 250
# A longer comment above a class is its manual, and is left out.
CLASS_COMMENT_LINES = 20
# A longer function is folded to the part that a text hit, with so many lines on each side.
WHOLE_BLOCK_LINES = 80
FOLD_CONTEXT = 20
# A place such as a.py:120 is shown from so many lines above it.
LEAD_IN = 10

# A line up to this length is ordinary, and a search never clips it.
ORDINARY_LINE = 2_000
# A run of base64 of at least this length is folded.
FOLDED_BASE64 = 1_000

# A file that is at most this much longer than `default_lines` still comes whole. Its rest would cost a request.
WHOLE_FILE_SLACK = 1.7
# A glob without a search shows its files if their pages come to at most so many lines. Otherwise it lists them.
GLOB_LINES = 600
# The entries in the outline of a file.
OUTLINE_ENTRIES = 120

# Limits on work. docs/reading.md states them.
MAX_PATHS = 100
MAX_PATTERNS = 100
MAX_REGEX_CHARACTERS = 4_000
# Of one pattern, the hits that are held, and the files that they may lie in.
MAX_HITS_IN_A_FILE = 2_000
MAX_HITS = 20_000
MAX_FILES = 500
# So many hits of a `find` text are parsed even if they do not look like a definition.
HITS_PARSED = 60
MAX_FOUND_FILE_BYTES = 8 << 20
MAX_SEARCHED_BYTES = 64 << 20
SEARCH_SECONDS = 30
