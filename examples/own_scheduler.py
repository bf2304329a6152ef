"""A scheduler of your own: the link that has waited longest goes first.

airthrift mesh compare FILE --scheduler maxweight --scheduler examples/own_scheduler.py:LongestWait
"""

import numpy as np

from airthrift import mesh


class LongestWait:
    def start(self, problem, seed):
        last_sent = np.full(len(problem.routes), -1)

        def choose(state):
            waited = (state.slot - last_sent) * (state.weight > 0)
            links = mesh.solve(problem.conflicts, waited, method="greedy").selected
            last_sent[links] = state.slot
            return links

        return choose
