"""What a run cost, in o200k_base tokens. Reasoning never passes through the relay, so it is not counted."""

import itertools
from dataclasses import dataclass

import tiktoken

from benchmarks.live.conversation import Item, items_of, text_of
from benchmarks.live.folder import Run, load

# Prices relative to an uncached input token.
CACHED_PRICE = 0.1
OUTPUT_PRICE = 5


@dataclass(frozen=True)
class Cost:
    # The first request: the fixed context and the user's first message.
    first: int
    requests: int
    results: int
    output: int
    index: int
    # The index if nothing is cached when the run starts.
    cold_index: int


def count_tokens(items: list[Item]) -> int:
    encoding = tiktoken.get_encoding("o200k_base")
    return sum(len(encoding.encode_ordinary(text_of(item))) for item in items)


def cost_of_run(run: Run) -> Cost:
    turns = range(run.turns_taken())
    inputs = [count_tokens(items_of(load(run.request(turn)))) for turn in turns]
    outputs = [count_tokens([load(run.reply(turn))]) for turn in turns]
    follow_ups = run.folder.task(load(run.about)["task"]).messages[1:]
    return cost_of_turns(inputs, outputs, asked=count_tokens([{"content": message.text} for message in follow_ups]))


def cost_of_turns(inputs: list[int], outputs: list[int], asked: int) -> Cost:
    """The first request counts as cached. Each later one has the request before it cached.

    `asked` is the size of the user's follow-ups, which are paid for but are no results.
    """
    input_cost = CACHED_PRICE * inputs[0]
    for earlier, later in itertools.pairwise(inputs):
        input_cost += CACHED_PRICE * earlier + (later - earlier)
    index = input_cost + OUTPUT_PRICE * sum(outputs)
    return Cost(
        first=inputs[0],
        requests=len(inputs),
        results=inputs[-1] - inputs[0] - sum(outputs[:-1]) - asked,
        output=sum(outputs),
        index=round(index),
        cold_index=round(index + (1 - CACHED_PRICE) * inputs[0]),
    )
