"""The tree search's tunable numbers. Changing one changes the search, so it needs a match to justify it."""

# Exploration. Without a `c`, each rule takes this share of the range of the scores.
UCT_EXPLORATION, RAVE_EXPLORATION, BRANCHING_EXPLORATION = 0.7, 0.1, 0.6
LOOKAHEAD_EXPLORATION = 0.1
PUCT_EXPLORATION = 0.8  # also Gumbel's, below the root
LEAST_PRIOR = 0.01  # of the average: no prior rules a move out for good
# In PUCT an untried move is taken to be as good as its position, less this share of the scores' range times
# the square root of the prior that has been tried: the better-looking moves came first.
FIRST_PLAY_REDUCTION = 0.1
# Gumbel's rule turns values in [0, 1] into logits by (VISIT_OFFSET + the most visits) * VALUE_SCALE.
VISIT_OFFSET, VALUE_SCALE = 50.0, 0.1

# In RAVE a prior also counts as games already played: some even ones, and a number of wins (or losses) for
# each factor of e by which it lies above (or below) the typical prior.
EVEN_GAMES, GAMES_PER_FACTOR = 10.0, 10.0
# A move says more about a position the sooner it follows. Over the rest of a simulation its weight falls by
# this much, with an average of 1.
RECENCY = 1.0

# Revisiting starved moves; see `selection/exploration.py`.
FIRST_REVISIT = 128  # the visits of a node before it begins
REVISIT_PERIOD = 16  # it then looks for one at one visit in this many
LEAST_VISITS = 2.0  # a move's minimum is this times N^(2/3), over the number of moves

# Revisiting unlucky moves; see `selection/spread.py`.
FIRST_DOUBT = 256  # the visits of a node before it begins
RIVALS_SHARE = 0.6  # of the leader's visits, at most. It is below 1, so that visits still tell the best move
LEAST_DOUBT = 0.8  # without `score_range`, each of k moves keeps at least this over k of that share

# Bursts; see `search/bursts.py`. Threads must part early, and seldom meet at the top. One thread only saves
# the choices there.
THREADS_BURSTS, LONE_BURSTS = (8, 512), (32, 32)  # the fewest and the most simulations in one
LARGE_TREE = 1 << 15  # once the root has this many visits, a single thread bursts too
BUSY_BURSTS = 4  # a move gets bursts once it has the visits of this many of the shortest
VISITS_PER_BURST = 16  # within those limits, a burst adds this small a part to a move's visits

# Crews of threads; see `driver/crews.py`.
SECONDS_FOR_EACH_SHARER = 2.5e-6  # a tree is shared by as many threads as a simulation takes this long
LEAST_TREE_APART = 10_000  # simulations of the budget, for each crew

# Growing the tree. Most nodes are visited only a few times, so a wide one lists its moves in instalments.
FIRST_INSTALMENT, INSTALMENT_GROWTH = 9, 4
WIDTH, MOST_SAMPLES = 2.0, 20_000  # a node of sampled moves draws WIDTH * sqrt(N) of them, up to the limit
FIRST_DRAWS = 8  # this many results of a move get a subtree at first sight, and later ones only if they recur
WATCHED_RESULTS = 2  # to see whether they do, a node with N visits remembers this times sqrt(N) more

# Foresight waits for this many visits of the root, when most games have shown the range of their scores.
FORESIGHT_VISITS = 256

# Values. The best of a few noisy means is mostly luck, so a node's value leans to it only in part: halfway
# once the move has this many visits. See `tree/values.py`.
HALF_BELIEVED = 32.0
CYCLE_PLAYOUTS = 4.0  # the nth visit of an edge that closes a cycle gives its playout the share 4 / (3 + n)

# An unvisited outcome of chance that another thread is trying is left to it, until the node has this many
# visits for each such thread. By then that thread must have been held up.
PATIENCE = 64
# A path collides when it reaches a leaf that awaits the evaluator already. A tree stops gathering after this
# many collisions for each simulation that it may run.
COLLISIONS_PER_SIMULATION = 1

# Secrets; see `search/secrets.py`. A node is tested once it has this many visits for each move, and at least
# 1 / LEAST_TESTED_SHARE of the root's. It is tested again whenever they have doubled TEST_GROWTH times.
VISITS_BEFORE_TEST, LEAST_TESTED_SHARE, TEST_GROWTH = 8, 512, 4
# The searcher's view is taken at a node from visit FIRST_LOOK to twice that, and then once in LOOK_PERIOD.
FIRST_LOOK, LOOK_PERIOD = 4, 16
BLUR = 0.4  # where moves are secret, an exploration term varies at random within this share of itself
SAMPLED_HANDS = 24  # deals, among which another seat's view has to recur

# Simultaneous moves; see `selection/regret.py`.
LEARNING_RATE = 0.25  # the weight of one result in what an edge has lately earned
REGRET_EXPLORATION = 0.5  # the share of uniform draws is this, over the cube root of the visits per move

# Costly samples; see `selection/branching.py`.
OWN_WEIGHT = 5.0  # a position's own score counts as this many samples from it
FIRST_DEVIATION = 0.3  # the deviation assumed at the root before any scores, as a share of their range
