"""The side of a Python tool that faces the agent. Authors import `gatehouse` instead."""
