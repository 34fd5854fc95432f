def redeal(piles, rng, order):
    """Deal the cards of some lists anew, in place. Sorting them first hides where each one lay."""
    unseen = sorted([card for pile in piles for card in pile], key=order)
    rng.shuffle(unseen)
    for pile in piles:
        pile[:] = [unseen.pop() for _ in range(len(pile))]
