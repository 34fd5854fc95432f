"""Job-shop scheduling: each job visits the machines in its own order. Finish them all as early as can be."""

import playout

# Fisher and Thompson's instances. A row is a job: machine, duration, machine, duration...
FT06 = """
    2 1  0 3  1 6   3 7   5 3   4 6
    1 8  2 5  4 10  5 10  0 10  3 4
    2 5  3 4  5 8   0 9   1 1   4 7
    1 5  0 5  2 5   3 3   4 8   5 9
    2 9  1 3  4 5   5 4   0 3   3 1
    1 3  3 3  5 9   0 10  4 4   2 1
"""  # The shortest schedule takes 55.
FT10 = """
    0 29  1 78  2 9   3 36  4 49  5 11  6 62  7 56  8 44  9 21
    0 43  2 90  4 75  9 11  3 69  1 28  6 46  5 46  7 72  8 30
    1 91  0 85  3 39  2 74  8 90  5 10  7 12  6 89  9 45  4 33
    1 81  2 95  0 71  4 99  6 9   8 52  7 85  3 98  9 22  5 43
    2 14  0 6   1 22  5 61  3 26  4 69  8 21  7 49  9 72  6 53
    2 84  1 2   5 52  3 95  8 48  9 72  0 47  6 65  4 6   7 25
    1 46  0 37  3 61  2 13  6 32  5 21  9 32  8 89  7 30  4 55
    2 31  0 86  1 46  5 74  4 32  6 88  8 19  9 48  7 36  3 79
    0 76  1 69  3 76  5 51  2 85  9 11  6 40  7 89  4 26  8 74
    1 85  0 13  2 61  6 7   8 64  9 76  5 47  3 52  4 90  7 45
"""  # The shortest schedule takes 930.


@playout.compiled
class JobShop(playout.Game):
    """A move is a job, whose next step then starts as soon as it can."""

    players = 1

    def __init__(self, table=FT06):
        rows = [[int(word) for word in line.split()] for line in table.strip().splitlines()]
        self.machines = [row[0::2] for row in rows]
        self.durations = [row[1::2] for row in rows]
        self.steps_done = [0] * len(rows)
        self.job_free = [0] * len(rows)
        self.machine_free = [0] * (1 + max(map(max, self.machines)))
        self.steps_left = sum(map(len, self.machines))

    def unfinished_jobs(self):
        for job, done in enumerate(self.steps_done):
            if done < len(self.machines[job]):
                yield job

    def next_step(self, job):
        """Its machine, its earliest start, and its end."""
        machine = self.machines[job][self.steps_done[job]]
        start = max(self.job_free[job], self.machine_free[machine])
        return machine, start, start + self.durations[job][self.steps_done[job]]

    def moves(self):
        """Giffler and Thompson's rule: the step that can end first, or a rival to it. No optimum is lost."""
        contested, deadline = -1, 1 << 60
        for job in self.unfinished_jobs():
            machine, _, end = self.next_step(job)
            if end < deadline:
                contested, deadline = machine, end
        for job in self.unfinished_jobs():
            machine, start, end = self.next_step(job)
            if machine == contested and (start < deadline or end == deadline):
                yield job

    def play(self, job):
        machine, _, end = self.next_step(job)
        self.job_free[job] = self.machine_free[machine] = end
        self.steps_done[job] += 1
        self.steps_left -= 1

    def is_over(self):
        return self.steps_left == 0

    def score(self, player):
        return -max(self.job_free)


def timetable(shop, jobs):
    """For each machine, the (start, end, job) of its steps."""
    shop, rows = shop.copy(), [[] for _ in shop.machine_free]
    for job in jobs:
        machine, start, end = shop.next_step(job)
        rows[machine].append((start, end, job))
        shop.play(job)
    return rows


if __name__ == "__main__":
    shop = JobShop(FT06)
    best = playout.search(shop, simulations=100_000, seed=1).best
    print(f"All jobs are done at {-best.score:g}.")
    for machine, steps in enumerate(timetable(shop, best.moves)):
        bar = ""
        for start, end, job in steps:
            bar = bar.ljust(start, ".") + "ABCDEFGHIJ"[job] * (end - start)
        print(f"machine {machine}  {bar}")
