"""The scores of pairs that need not be edges: of given pairs (`scores`), or the best ones (`best`).

The best are found one vertex at a time (`search`), with an index for the rows of hubs (`hubs`) and a `heap`.
"""
