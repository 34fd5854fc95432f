"""What the figures show, in sentences. Nothing is claimed that their intervals leave open."""

from collections.abc import Container, Iterator

from playout.arena.statistics import DOUBT
from playout.contract.wording import counted, listed
from playout.study.balance_findings import balance
from playout.study.estimates import FEWEST_GAMES
from playout.study.figures import Figures
from playout.study.ladder import Rung
from playout.study.lead import LEAST_BUDGET
from playout.study.moves import label_kinds
from playout.study.playing import kind_of
from playout.study.wording import budget, number, percent, short, stated

_EARLY, _LATE = 1 / 3, 2 / 3  # of a game
_NOTABLE_EDGE = 0.1  # in the share of the points
_VERDICTS = {
    "never": "Never chosen over another move",
    "rarely": "Hardly ever chosen",
    "always": "Always chosen when legal",
    "nearly always": "Nearly always chosen when legal",
}


def findings_of(study: Figures) -> dict[str, str]:
    """The findings by topic. The first sentence of each is its verdict."""
    together = study.goal is not None
    topics = {
        "Score" if together else "Balance": _score(study) if together else balance(study),
        "Skill": _skill_together(study) if together else _skill(study),
        "Tension": _tension(study),
        "Moves": _moves(study),
        "Pace": _pace(study),
        "Caution": _cautions(study),
    }
    return {topic: text for topic, sentences in topics.items() if (text := " ".join(sentences))}


def equal_players(study: Figures) -> str:
    if study.equilibrium:
        return "the game's equilibrium"
    return f"searches of {budget(study.simulations)} a move" if study.simulations else "random players"


def describe_play(study: Figures) -> str:
    players = equal_players(study)
    parts = [f"{counted(study.games, 'game')} for {counted(len(study.seats), 'seat')}, played by {players}"]
    parts += ["each from a new setup"] * (study.setups == "fresh")
    parts += [f"after {counted(study.opening, 'random move')}"] * bool(study.opening)
    return f"{', '.join(parts)}. Seed {study.seed}. Ranges in brackets are 95% intervals."


def _score(study: Figures) -> Iterator[str]:
    assert study.goal is not None
    seat = study.seats[0]
    yield f"The mean score is {stated(seat.score)}."
    if len(study.seats) > 1:
        yield "All seats shared one score in every game, so they are taken to play together."
    yield f"A score of {number(study.goal)} is reached in {stated(seat.wins, percent)} of games."


def gain(study: Figures, rung: Rung) -> int:
    """1 if the larger budget is shown to do better, and -1 if worse. Where wins differ in size, by margin."""
    has_margin = study.stakes and rung.games >= FEWEST_GAMES * study.rivals
    doubt = DOUBT / (2 if has_margin else 1)
    by_margin = rung.margin.side_of(0, doubt) if has_margin else 0
    return by_margin or rung.wins.side_of(1 / study.rivals, doubt)


def _outcome(study: Figures, rung: Rung) -> str:
    by_margin = f", with a margin of {stated(rung.margin, unit=' a game')}" * study.stakes
    return f"{stated(rung.wins, percent)} of the points{by_margin}"


def _skill(study: Figures) -> Iterator[str]:
    if not (whole := study.against_random):
        return
    verdicts = {1: "Skill matters.", 0: "No skill was found.", -1: "The search does worse than random play."}
    if not gain(study, whole) and whole.wins.interval[1] > 1 / study.rivals + _NOTABLE_EDGE:
        yield f"No skill was found, but {counted(whole.games, 'game')} are too few to rule it out."
    else:
        yield verdicts[gain(study, whole)]
    yield (
        f"Against random play, a search of {budget(whole.simulations)} takes {_outcome(study, whole)}; "
        f"an equal would take {percent(1 / study.rivals)}."
    )
    if gain(study, whole) > 0 and (last := study.ladder[-1]).against:
        verdict = {1: "still pays", 0: "is not shown to pay", -1: "does harm"}[gain(study, last)]
        yield f"Thinking longer {verdict} at the top."
        yield f"Against {budget(last.against)} it takes {_outcome(study, last)}."


def _skill_together(study: Figures) -> Iterator[str]:
    if not study.random_seats:
        return
    searched, at_random = study.seats[0].score, study.random_seats[0].score
    is_shown = min(study.games, study.random_games) >= FEWEST_GAMES and searched.exceeds(at_random)
    yield "Skill matters." if is_shown else "No skill was found."
    yield f"Random play scores {stated(at_random)}, and {budget(study.simulations)} {stated(searched)}."


def _tension(study: Figures) -> Iterator[str]:
    if 0 < study.simulations < LEAST_BUDGET and study.goal is None and not study.equilibrium:
        yield f"The lead is not judged. That takes {budget(LEAST_BUDGET)} a move, or more."
    if not (lead := study.lead) or lead.games < FEWEST_GAMES:
        return
    if lead.decided.interval[1] < _EARLY:
        yield "Games are decided early."
    elif lead.decided.interval[0] > _LATE:
        yield "Games stay open until late."
    yield f"On average the winner leads for good after {stated(lead.decided, percent)} of the game."
    yield (
        f"The lead changes {stated(lead.changes, unit=' time(s) a game')}, "
        f"and {stated(lead.comebacks, percent)} of winners come from behind."
    )


def _moves(study: Figures) -> Iterator[str]:
    if not (study.simulations and any(use.legal for use in study.moves)):
        return
    judged = {use.name: use.verdict for use in study.kinds if use.verdict}
    labels = label_kinds(study.kinds, study.moves)
    uses = [(labels[use.name], use) for use in study.kinds if use.verdict]
    uses += [
        (use.name, use) for use in study.moves if use.verdict not in (None, judged.get(kind_of(use.name)))
    ]
    if not uses:
        yield "No move is shown to be useless, or always best."
    for verdict, words in _VERDICTS.items():
        found = sorted((one for one in uses if one[1].verdict == verdict), key=lambda one: -one[1].legal)
        if names := [f"{short(name)} ({use.chosen:,} of {use.legal:,} turns)" for name, use in found]:
            yield f"{words}: {listed(names)}."
    yield from namesake_note(study, [use.name for _, use in uses])
    if unsure := sum(bool(use.legal and not use.chosen and not use.verdict) for use in study.moves):
        yield f"{counted(unsure, 'move')} went unchosen, but had too few chances to be judged."


def namesake_note(study: Figures, names: Container[str]) -> Iterator[str]:
    """Why a kind and a move differ, if one of these names is that of both."""
    labels = label_kinds(study.kinds, study.moves)
    both = [
        use.name for use in study.moves if use.name in names and labels.get(use.name, use.name) != use.name
    ]
    for name in map(short, both[:1]):
        yield (
            f'"{name}" is one move, and "any {name}" is every move that starts with that word. '
            "They are legal in different turns, so their shares differ."
        )


def _pace(study: Figures) -> Iterator[str]:
    least, most = study.lengths[0].least, study.lengths[-1].most
    if least == most:
        yield f"Every game lasted {counted(most, 'turn')}."
    else:
        yield f"A game lasts {stated(study.length, unit=' turn(s)')}."
        yield f"The shortest took {least:,} and the longest {most:,}."
    if study.choices is not None and study.forced is not None:
        fewest, most = study.choice_counts[0].least, study.choice_counts[-1].most
        if fewest == most:
            yield f"Every turn offered {counted(most, 'move')}."
        else:
            yield f"A turn offers {fewest:,} to {most:,} moves, and {stated(study.choices)} on average."
            yield (
                f"{stated(study.forced, percent)} of turns are forced."
                if study.forced
                else "None was forced."
            )


def _cautions(study: Figures) -> Iterator[str]:
    if study.setups == "shared":
        yield "All games share one setup, but for any secrets."
        yield "To vary it, let the game's seed vary, or pass a function from a seed to a position."
    if study.distinct_games is not None and 2 * study.distinct_games < study.games:
        yield f"The {study.games:,} games took only {counted(study.distinct_games, 'different course')}."
        yield f"A {'longer ' * bool(study.opening)}random opening would show more of the design."
