"""A match of paired games, reported on one line."""

import playout


def report(title, state, a, b, games):
    result = playout.match(state, a, b, games=games, opening=2, seed=1)
    assert not any(game.forfeit for game in result.games), result
    low, high = result.elo_interval
    counts = f"+{result.wins} ={result.draws} -{result.losses}"
    print(
        f"{title:52} {result.score:6.1%}  {counts:16} Elo {result.elo:+.0f} ({low:+.0f} to {high:+.0f})",
        flush=True,
    )
