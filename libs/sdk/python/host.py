"""The program that runs one Python file of tools, as a child of the agent. Any Python can parse this file."""

import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("Functions need Python 3.9 or later, and this is " + sys.version.split()[0] + ".")

if __name__ == "__main__":
    from gatehouse_host.serve import serve

    serve()
