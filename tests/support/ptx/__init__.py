"""Executes the kernels' real compiled PTX on the CPU, where faults of integer width and typing show.

`decoding` turns the text into a table, `warps` runs its instructions, `scheduling` decides whose turn it is,
and `device` offers the whole as a GPU that the host code can use. `splits` only reads the table.
"""
