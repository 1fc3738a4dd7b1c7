"""The parts of the pytest plugin.

The user's pytest sends each test to a sweep server, which has imported Beam once. For each test the
server forks a `lowtide sweep`, whose runs have a pytest of their own (`host/hosted_test.py`).
"""
