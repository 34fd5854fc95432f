"""OR-Tools on the tours and job shops of `optimising.py`, on one thread. Each function returns a cost."""

import collections

from ortools.constraint_solver import pywrapcp, routing_enums_pb2
from ortools.sat.python import cp_model


def shortest_tour(tour, seconds, seed):
    """The routing solver's guided local search, which takes no seed."""
    cities = pywrapcp.RoutingIndexManager(len(tour.distances), 1, 0)
    routing = pywrapcp.RoutingModel(cities)
    routing.SetArcCostEvaluatorOfAllVehicles(routing.RegisterTransitMatrix(tour.distances))
    settings = pywrapcp.DefaultRoutingSearchParameters()
    settings.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PATH_CHEAPEST_ARC
    settings.local_search_metaheuristic = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    settings.time_limit.FromMilliseconds(round(1000 * seconds))
    return routing.SolveWithParameters(settings).ObjectiveValue()


def shortest_schedule(shop, seconds, seed):
    """CP-SAT, with an interval for each step."""
    model, horizon = cp_model.CpModel(), sum(map(sum, shop.durations))
    steps_on, makespan = collections.defaultdict(list), model.new_int_var(0, horizon, "")
    for machines, durations in zip(shop.machines, shop.durations, strict=True):
        ready = 0
        for machine, duration in zip(machines, durations, strict=True):
            start = model.new_int_var(0, horizon, "")
            steps_on[machine].append(model.new_fixed_size_interval_var(start, duration, ""))
            model.add(start >= ready)
            ready = start + duration
        model.add(makespan >= ready)
    for steps in steps_on.values():
        model.add_no_overlap(steps)
    model.minimize(makespan)
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, 1
    solver.parameters.random_seed = seed
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return float("inf")
    return solver.objective_value
