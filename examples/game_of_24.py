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
VERDICTS = {"sure": 0.9, "likely": 0.5, "impossible": 0.05}
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
NUMBER = r"(-?\d{1,9}(?:/[1-9]\d{0,8})?)"
STEP = re.compile(rf"{NUMBER}\s*([-+*/])\s*{NUMBER}")
NONSENSE = "(no legal step)"


class TwentyFour(playout.Game):
    players = 1
    score_range = (0, 1)  # so a solution is a proof, and ends the search
    costly = ("sample_move", "evaluate")

    # Set by `solve`. They are on the class, so that positions hold only data.
    client = None
    model = None

    def __init__(self, numbers):
        self.numbers = sorted(map(Fraction, numbers))

    async def ask(self, prompt, **settings):
        message = {"role": "user", "content": prompt.format(numbers=self)}
        reply = await self.client.chat.completions.create(
            model=self.model, messages=[message], max_tokens=20, **settings
        )
        return reply.choices[0].message.content or ""

    async def sample_move(self, rng):
        reply = await self.ask(PROPOSE, temperature=1, seed=rng.integers(1 << 31))
        steps = (" ".join(parts) for parts in STEP.findall(reply))
        return next((step for step in steps if self.after(step)), NONSENSE)

    async def evaluate(self, player):
        reply = (await self.ask(JUDGE, temperature=0)).lower()
        verdicts = re.findall(rf"\b({'|'.join(VERDICTS)})\b", reply)
        return VERDICTS[verdicts[-1] if verdicts else "likely"]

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
            result = await tree.search_async(calls=calls, progress=True)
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
    steps = asyncio.run(solve(**vars(parser.parse_args())))
    print(", ".join(steps) if steps else "No solution was found.")


if __name__ == "__main__":
    main()
