"""Game of 24 with a language model, which proposes each step and judges each position.

    pip install openai
    python examples/game_of_24.py 4 9 10 13 --base-url http://127.0.0.1:8000/v1 --model NAME

Any OpenAI-compatible endpoint will do. If it wants a key, set OPENAI_API_KEY.
"""

import argparse
import asyncio
import operator
import os
import re
from fractions import Fraction

import openai

import playout

PROPOSE = """Make 24 from some numbers. Reply with one step that joins two of them by + - * or /.
Numbers: 2 8 8 14
Step: 14 - 8
Numbers: {numbers}
Step:"""
JUDGE = "Can {numbers} make 24 with + - * and /, using each once? Answer sure, likely or impossible."
# Each word's value, and its value after a negation, as in "not sure".
VERDICTS = {"sure": (0.9, 0.3), "likely": (0.5, 0.2), "unlikely": (0.2, 0.5), "impossible": (0.05, 0.5)}
UNKNOWN = 0.3
NEGATION = re.compile(r"\b(?:no|not|never|cannot|hardly|far from)\b|n['\u2019]t\b")
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
NUMBER = r"(-?\d{1,9}(?:/[1-9]\d{0,8})?)"
STEP = re.compile(rf"{NUMBER}\s*([-+*/])\s*{NUMBER}")
NONSENSE = "(no legal step)"
MOST_TOKENS = 2000  # for a reply. A reasoning model spends them on its thinking too
PASSING_ERRORS = (openai.RateLimitError, openai.InternalServerError, openai.APIConnectionError)
ATTEMPTS, LONGEST_PAUSE = 5, 120  # while the endpoint is busy, and in seconds


class NoAnswerError(Exception):
    """The model refused or said nothing. Asking on would cost money and find nothing."""


def verdict_in(reply):
    """The value of the last verdict in a reply."""
    value = UNKNOWN
    for clause in re.split(r"[.,;:!?\n]|\bbut\b", reply.lower()):
        if found := [*re.finditer(rf"\b({'|'.join(VERDICTS)})\b", clause)]:
            word = found[-1]
            # "I am sure that it cannot" is a no.
            if word[0] == "sure" and NEGATION.search(clause, word.end()):
                value = UNKNOWN if NEGATION.search(clause, 0, word.start()) else VERDICTS["impossible"][0]
            else:
                value = VERDICTS[word[0]][bool(NEGATION.search(clause))]
    return value


class TwentyFour(playout.Game):
    players = 1
    score_range = (0, 1)  # so a solution is a proof, and ends the search
    costly = ("sample_move", "evaluate")

    # Set by `solve`. They are on the class, so that positions hold only data.
    client = None
    model = None
    requests = failures = 0  # all that were sent, and the searches that have failed since the last reply

    def __init__(self, numbers):
        self.numbers = sorted(map(Fraction, numbers))

    async def ask(self, prompt, **settings):
        message = {"role": "user", "content": prompt.format(numbers=self)}
        TwentyFour.requests += 1
        reply = await self.client.chat.completions.create(
            model=self.model, messages=[message], max_completion_tokens=MOST_TOKENS, **settings
        )
        TwentyFour.failures = 0
        if not reply.choices:
            raise NoAnswerError("The endpoint sent no reply.")
        choice = reply.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise NoAnswerError(f"The model refused: {choice.message.refusal or 'it has a content filter'}")
        if not (text := (choice.message.content or "").strip()):
            advice = " It ran out of tokens, so raise MOST_TOKENS." * (choice.finish_reason == "length")
            raise NoAnswerError(f"The model's reply is empty.{advice}")
        return text

    async def sample_move(self, rng):
        reply = await self.ask(PROPOSE, seed=rng.integers(1 << 31))
        steps = (" ".join(parts) for parts in STEP.findall(reply))
        return next((step for step in steps if self.after(step)), NONSENSE)

    async def evaluate(self, player):
        return verdict_in(await self.ask(JUDGE))

    def after(self, step):
        """The numbers that a step leaves, or none if it is illegal. The arithmetic is not the model's."""
        left = [*self.numbers]
        try:
            first, sign, second = step.split()
            left.remove(Fraction(first))
            left.remove(Fraction(second))
            return sorted([*left, OPERATIONS[sign](Fraction(first), Fraction(second))])
        except (ValueError, ZeroDivisionError):
            return []

    def play(self, step):
        self.numbers = self.after(step)

    def is_over(self):
        return len(self.numbers) <= 1

    def score(self, player):
        return int(self.numbers == [24])

    def key(self):
        return tuple(self.numbers)

    def __str__(self):
        return " ".join(map(str, self.numbers))


def pause_after(error, failures):
    """The seconds that the endpoint asks for, or else a time that doubles with each failure."""
    asked = error.response.headers.get("retry-after", "") if isinstance(error, openai.APIStatusError) else ""
    return min(float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else 2**failures, LONGEST_PAUSE)


async def search_patiently(tree, calls):
    """Search on after a rate limit or an outage. The tree keeps its answers, and repeats only what failed."""
    TwentyFour.requests = TwentyFour.failures = 0
    while True:
        try:
            return await tree.search_async(calls=calls - TwentyFour.requests, progress=True)
        except PASSING_ERRORS as error:
            TwentyFour.failures += 1
            is_hopeless = TwentyFour.failures == ATTEMPTS or error.code == "insufficient_quota"
            if is_hopeless or TwentyFour.requests >= calls:
                raise
            await asyncio.sleep(pause_after(error, TwentyFour.failures))


async def solve(numbers, base_url, model, calls, threads, checkpoint=None):
    """The steps, or None. With a checkpoint, a later run goes on from what this one has paid for."""
    key = os.environ.get("OPENAI_API_KEY", "none")
    # The client would retry on its own, where `calls` cannot count it.
    async with openai.AsyncOpenAI(base_url=base_url, api_key=key, max_retries=0) as client:
        TwentyFour.client, TwentyFour.model = client, model
        if checkpoint and os.path.exists(checkpoint):
            tree = playout.Tree.load(checkpoint, TwentyFour(numbers))
        else:
            tree = playout.Tree(TwentyFour(numbers), threads=threads)
        try:
            result = await search_patiently(tree, calls)
        finally:
            if checkpoint:
                tree.save(checkpoint)
    return result.best.moves if result.best and result.best.score == 1 else None


def main():
    parser = argparse.ArgumentParser(description="Make 24 from four numbers, with a language model.")
    parser.add_argument("numbers", nargs=4, type=int)
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--calls", type=int, default=100, help="the most requests to make (default: 100)")
    parser.add_argument("--threads", type=int, default=4, help="requests at once (default: 4)")
    parser.add_argument("--checkpoint", help="a file to go on from, and to save to")
    try:
        steps = asyncio.run(solve(**vars(parser.parse_args())))
    except (NoAnswerError, openai.APIError) as error:
        raise SystemExit(str(error)) from None
    print(", ".join(steps) if steps else "No solution was found.")


if __name__ == "__main__":
    main()
