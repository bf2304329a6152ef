"""Maximum-weight independent sets: which links of a conflict graph send in one slot.

A graph is two CSR arrays of integers, ``indptr`` and ``indices``, symmetric, with no loop and no
repeated edge. Weights are finite float64; a vertex of weight zero or less is never selected.
Nothing here checks that: ``airthrift.mesh.solve`` does, once.

Each method has a workspace, prepared in Python once per graph, and a kernel that Python or another
kernel calls once per slot. A kernel allocates nothing, leaves ``weights`` as they are, and
overwrites the boolean array ``selected`` with an independent set. A workspace serves one thread.

=========  ===========================================  ==========================================
module     prepare                                      call
=========  ===========================================  ==========================================
``greedy`` ``greedy_workspace(indptr, indices)``        ``greedy(space, weights, selected)``
``greedy`` ``greedy_workspace(indptr, indices)``        ``local_greedy(space, weights, selected)``
``search`` ``search_workspace(indptr, indices, seed)``  ``search(space, weights, selected, steps)``
``exact``  ``exact_workspace(indptr, indices)``         ``exact(space, weights, selected, steps)``
=========  ===========================================  ==========================================

``local_greedy`` returns its number of rounds. ``exact`` returns whether it proved its set the
heaviest; if not, the set is the best that it found. ``steps`` is a budget of work, counted rather
than timed so that runs repeat. A step takes about a nanosecond. The reductions always run and are
not charged to it. Both ``search`` and ``exact`` start from the set of the slot before.

Inside, ``reduction`` shrinks the graph, ``core`` splits what is left and ``small`` settles the
small components. ``annealing`` (on ``chains``) and ``branching`` (on ``relaxation`` and
``cliques``) work on the rest. ``runs`` drives the same kernels in slices, against a ``clock``.
"""
