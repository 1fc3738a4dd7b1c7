"""Runs a user's unchanged program, once for each seed.

The command imports Beam and forks a server for the program. The server forks a process for each
run. If the first of them reaches its first pipeline without having touched anything that runs
could not share, it takes over as the server, and later runs start from there.
"""
